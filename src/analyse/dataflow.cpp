#include "analyse/dataflow.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "format/vela_blob.h"

namespace ptekit {
namespace {

std::optional<size_t> declared_output_count(const Delegate& delegate) {
  if (!is_ethos_u(delegate)) return std::nullopt;
  try {
    return read_vela_blob(delegate.blob).outputs.size();
  } catch (const Error&) {
    return std::nullopt;  // describe_delegates() reports it
  }
}

class FlowTracer {
 public:
  explicit FlowTracer(const Method& method) : method_(method) {
    flow_.values.resize(method.values.size());
    written_.resize(method.values.size());
    read_.resize(method.values.size());
    for (const Delegate& delegate : method.delegates) output_counts_.push_back(declared_output_count(delegate));
  }

  Dataflow trace() {
    for (size_t i = 0; i < method_.inputs.size(); ++i) {
      flow_.values[method_.inputs[i]].input = i;
      note_write(method_.inputs[i], std::nullopt);
    }
    flow_.calls.reserve(method_.instructions.size());
    for (const Instruction& instruction : method_.instructions) {
      CallSides sides = std::visit([&](const auto& call) { return split(call); }, instruction);
      for (const ValueId id : sides.arguments) note_read(id);
      for (const ValueId id : sides.results) note_write(id, flow_.calls.size());
      flow_.calls.push_back(std::move(sides));
    }
    for (const ValueId id : method_.outputs) note_read(id);
    return std::move(flow_);
  }

 private:
  static CallSides split(const Move& move) { return {{move.from}, {move.to}}; }
  static CallSides split(const JumpIfFalse& jump) { return {{jump.condition}, {}}; }
  static CallSides split(const Free& release) { return {{release.value}, {}}; }

  CallSides split(const KernelCall& call) const {
    if (call.args.empty()) return {};
    CallSides sides{{call.args.begin(), call.args.end() - 1}, {call.args.back()}};
    const auto ends_with = [&](std::span<const ValueId> ids) {
      return ids.size() <= sides.arguments.size() && std::equal(ids.rbegin(), ids.rend(), sides.arguments.rbegin());
    };
    const std::span<const ValueId> returned = items_of(method_.values[call.args.back()]);
    if (!returned.empty() && ends_with(returned)) sides.results.assign(returned.begin(), returned.end());
    // An operator that works in place returns an argument that it also reads.
    const bool in_place = method_.operators[call.op].name.ends_with('_');
    if (!in_place && ends_with(sides.results)) sides.arguments.resize(sides.arguments.size() - sides.results.size());
    return sides;
  }

  // Where the backend does not say, the outputs are the last arguments that hold nothing yet.
  CallSides split(const DelegateCall& call) const {
    const auto holds_data = [&](ValueId id) {
      const Tensor* tensor = tensor_at(method_, id);
      if (tensor == nullptr || tensor->data || tensor->external || flow_.values[id].used) return true;
      const std::optional<ValueId> viewed = occupant(*tensor);
      return viewed && !read_[*viewed] && id != call.args.back();
    };
    const size_t guess = std::find_if(call.args.rbegin(), call.args.rend(), holds_data) - call.args.rbegin();
    const auto first_result =
        call.args.end() - std::min(output_counts_[call.delegate].value_or(guess), call.args.size());
    return {{call.args.begin(), first_result}, {first_result, call.args.end()}};
  }

  // The tensor that was last written in this one's place, if this one can be a view of it.
  std::optional<ValueId> occupant(const Tensor& tensor) const {
    const auto found = tensor.allocation ? occupants_.find(*tensor.allocation) : occupants_.end();
    if (found == occupants_.end()) return std::nullopt;
    const TensorType& type = tensor_at(method_, found->second)->type;
    if (type.dtype != tensor.type.dtype || type.elements() != tensor.type.elements()) return std::nullopt;
    return found->second;
  }

  void note_read(ValueId id) {
    if (id == kNoValue || read_[id]) return;
    read_[id] = flow_.values[id].used = true;
    for (const ValueId item : items_of(method_.values[id])) note_read(item);
    const Tensor* tensor = tensor_at(method_, id);
    if (tensor == nullptr || tensor->data || written_[id]) return;
    flow_.values[id].view_of = occupant(*tensor);
    read_[flow_.origin(id)] = true;
  }

  void note_write(ValueId id, std::optional<size_t> instruction) {
    if (id == kNoValue) return;
    const Tensor* tensor = tensor_at(method_, id);
    if (tensor != nullptr && tensor->allocation) occupants_[*tensor->allocation] = id;
    if (written_[id]) return;
    written_[id] = flow_.values[id].used = true;
    flow_.values[id].writer = instruction;
    if (!std::holds_alternative<TensorList>(method_.values[id])) return;
    for (const ValueId item : items_of(method_.values[id])) note_write(item, instruction);
  }

  const Method& method_;
  Dataflow flow_;
  std::vector<bool> written_;
  std::vector<bool> read_;
  std::map<Allocation, ValueId> occupants_;
  std::vector<std::optional<size_t>> output_counts_;  // by delegate
};

}  // namespace

Dataflow trace_dataflow(const Method& method) { return FlowTracer(method).trace(); }

const Tensor* tensor_at(const Method& method, ValueId id) { return std::get_if<Tensor>(&method.values[id]); }

bool is_constant(const Tensor& tensor) { return (tensor.data || tensor.external) && !tensor.allocation; }

std::span<const ValueId> items_of(const Value& value) {
  if (const auto* list = std::get_if<TensorList>(&value)) return list->items;
  if (const auto* list = std::get_if<IntList>(&value)) return list->items;
  return {};
}

const Operator* operator_of(const Method& method, size_t instruction) {
  const auto* call = std::get_if<KernelCall>(&method.instructions[instruction]);
  return call == nullptr ? nullptr : &method.operators[call->op];
}

std::string_view base_name(const Operator* op) {
  return op == nullptr ? std::string_view() : std::string_view(op->name).substr(op->name.rfind(':') + 1);
}

std::string instruction_name(const Method& method, size_t instruction) {
  if (const Operator* op = operator_of(method, instruction)) return op->full_name();
  const Instruction& step = method.instructions[instruction];
  if (const auto* call = std::get_if<DelegateCall>(&step)) return "delegate " + method.delegates[call->delegate].id;
  if (std::holds_alternative<Move>(step)) return "move";
  return std::holds_alternative<JumpIfFalse>(step) ? "jump_if_false" : "free";
}

}  // namespace ptekit
