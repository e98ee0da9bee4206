// Walks a method as an interpreter would, but with shapes for data: numbers are computed, tensors become steps.
#include <algorithm>
#include <set>

#include "base/text.h"
#include "compile/fold.h"
#include "compile/operators.h"
#include "compile/passes.h"
#include "compile/ports.h"

namespace ptekit {
namespace {

constexpr size_t kMaxProblems = 100;

class Lowering {
 public:
  Lowering(Frame& frame, Builder& builder, Problems& problems)
      : method_(frame.method()), frame_(frame), builder_(builder), problems_(problems) {}

  void run() {
    for (index_ = 0; index_ < std::ssize(method_.instructions) && problems_.all().size() < kMaxProblems; ++index_) {
      std::visit([&](const auto& instruction) { lower(instruction); }, method_.instructions[index_]);
    }
  }

 private:
  void lower(const KernelCall& instruction) {
    const std::string name = method_.operators[instruction.op].full_name();
    builder_.set_origin(name, index_);
    const auto rule = operator_table().find(name);
    if (rule == operator_table().end()) {
      report_once(ExitCode::Unsupported, fmt::format("the operator {} is not supported; replace it in the model and "
                                                     "export again",
                                                     printable(name)));
      assume_results(instruction.args);
      return;
    }
    try {
      const Call call(frame_, builder_, paddings_, instruction.args);
      if (reads_only_constants(instruction.args)) {
        fold_constants(builder_, [&] { rule->second.lower(call); });
      } else {
        rule->second.lower(call);
      }
    } catch (const Error& error) {
      report_once(error.code(), fmt::format("{}: {}", name, error.what()));
      assume_results(instruction.args);
    }
  }

  void lower(const DelegateCall& instruction) {
    report_once(ExitCode::Unsupported,
                fmt::format("the delegate {} is not supported; export the model for a Cortex-M target, without it",
                            printable(method_.delegates[instruction.delegate].id)));
    for (const ValueId id : instruction.args) assume_result(id);
  }

  void lower(const Move& move) { frame_.bind(move.to, frame_.get(move.from)); }

  void lower(const JumpIfFalse&) { report_once(ExitCode::Unsupported, "branches are not supported"); }

  void lower(const Free&) {}

  // An operator's outputs come last and are planned, so its inputs are the tensors that are bound or stored.
  bool reads_only_constants(const std::vector<ValueId>& args) {
    const std::vector<ValueId> outputs = args.empty() ? args : tensors_of(args.back());
    return std::ranges::all_of(args, [&](ValueId arg) {
      return std::ranges::all_of(tensors_of(arg), [&](ValueId id) {
        if (std::ranges::find(outputs, id) != outputs.end()) return true;
        return frame_.is_constant(id);
      });
    });
  }

  std::vector<ValueId> tensors_of(ValueId id) const {
    const auto* list = std::get_if<TensorList>(&frame_.declared(id));
    std::vector<ValueId> ids = list != nullptr ? list->items : std::vector{id};
    std::erase_if(
        ids, [&](ValueId item) { return item == kNoValue || !std::holds_alternative<Tensor>(frame_.declared(item)); });
    return ids;
  }

  // Lets lowering go on after a failure, so that later problems are found too.
  void assume_results(const std::vector<ValueId>& args) {
    if (args.empty()) return;
    for (const ValueId id : tensors_of(args.back())) assume_result(id);
  }

  void assume_result(ValueId id) {
    const auto* tensor = std::get_if<Tensor>(&frame_.declared(id));
    if (tensor != nullptr && !tensor->data) frame_.assign(id, builder_.temporary(tensor->type));
  }

  void report_once(ExitCode code, const std::string& message) {
    if (!reported_.insert(message).second) return;
    problems_.add(Error(code, fmt::format("{}, instruction {}: {}", printable(method_.name), index_, message)));
  }

  const Method& method_;
  Frame& frame_;
  Builder& builder_;
  Problems& problems_;
  KnownPaddings paddings_;
  std::set<std::string> reported_;
  int32_t index_ = 0;
};

}  // namespace

PlannedEntry lower_method(Plan& plan, SharedState& state, const Method& method, const std::vector<Shape>& input_shapes,
                          const Features& features, Problems& problems) {
  PlannedEntry entry{.method = method.name};
  Builder builder(plan, entry.steps, features);
  try {
    Frame frame(method, builder, state);
    entry.inputs = bind_inputs(frame, builder, input_shapes);
    Lowering(frame, builder, problems).run();
    if (problems.empty()) entry.outputs = collect_outputs(frame, builder);
  } catch (const Error& error) {
    problems.add(Error(error.code(), fmt::format("{}: {}", printable(method.name), error.what())));
  }
  for (std::vector<PlannedPort>* ports : {&entry.inputs, &entry.outputs}) {
    for (PlannedPort& each : *ports) each.port.quantization = builder.buffer_of(each.operand).quantization;
  }
  return entry;
}

}  // namespace ptekit
