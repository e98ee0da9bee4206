// The checks that need a whole method: afterwards any index in it can be followed blindly.
#include "format/readers.h"
#include "format/table_reader.h"

namespace ptekit {
namespace {

class ReferenceChecker {
 public:
  explicit ReferenceChecker(const Method& method) : method_(method) {}

  void operator()(const KernelCall& call) const {
    checked_index(call.op, method_.operators.size(), "operator");
    check_all(call.args);
  }

  void operator()(const DelegateCall& call) const {
    checked_index(call.delegate, method_.delegates.size(), "delegate");
    check_all(call.args);
  }

  void operator()(const Move& move) const { check_all({move.from, move.to}); }
  void operator()(const JumpIfFalse& jump) const { value(jump.condition); }
  void operator()(const Free& release) const { value(release.value); }

  void operator()(const IntList& list) const {
    for (const ValueId item : list.items) {
      if (!std::holds_alternative<int64_t>(value(item))) {
        bad_input("lists value {}, which is not an integer; the file is corrupt", item);
      }
    }
  }

  void operator()(const TensorList& list) const {
    for (const ValueId item : list.items) {
      if (item == kNoValue || std::holds_alternative<None>(value(item))) continue;
      if (!std::holds_alternative<Tensor>(value(item))) {
        bad_input("lists value {}, which is not a tensor; the file is corrupt", item);
      }
    }
  }

  void operator()(const Tensor& tensor) const {
    if (!tensor.allocation) return;
    const auto [pool, offset] = *tensor.allocation;
    const uint64_t room = method_.planned_bytes[checked_index(pool, method_.planned_bytes.size(), "memory pool")];
    const uint64_t size = tensor.dynamism == Dynamism::Unbounded ? 0 : tensor.type.bytes();
    if (offset > room || size > room - offset) {
      bad_input("{} needs {} bytes at offset {} of memory pool {}, which has {}; the file is corrupt",
                to_string(tensor.type), size, offset, pool, room);
    }
  }

  // Numbers and strings refer to nothing.
  void operator()(const auto& /*plain*/) const {}

  void check_all(const std::vector<ValueId>& ids) const {
    for (const ValueId id : ids) value(id);
  }

  template <class Variant>
  void visit_all(const std::vector<Variant>& items, std::string_view what) const {
    size_t index = 0;
    try {
      for (; index < items.size(); ++index) std::visit(*this, items[index]);
    } catch (const Error& error) {
      bad_input("{} {}: {}", what, index, error.what());
    }
  }

 private:
  const Value& value(ValueId id) const { return method_.values[checked_index(id, method_.values.size(), "value")]; }

  const Method& method_;
};

void check_pools(const std::vector<int64_t>& planned_bytes) {
  int64_t room = kMaxPlannedBytes;
  for (size_t pool = 0; pool < planned_bytes.size(); ++pool) {
    if (planned_bytes[pool] < 0 || planned_bytes[pool] > room) {
      bad_input("memory pool {} has {} bytes; all pools together may have 0 to 2^48", pool, planned_bytes[pool]);
    }
    room -= planned_bytes[pool];
  }
}

}  // namespace

void check_references(const Method& method) {
  check_pools(method.planned_bytes);
  const ReferenceChecker checker(method);
  concerning("the inputs", [&] { checker.check_all(method.inputs); });
  concerning("the outputs", [&] { checker.check_all(method.outputs); });
  checker.visit_all(method.values, "value");
  checker.visit_all(method.instructions, "instruction");
}

}  // namespace ptekit
