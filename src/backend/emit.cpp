#include "backend/emit.h"

#include <set>
#include <unordered_map>

#include "backend/generic/math/indexing.h"
#include "backend/generic/math/map.h"
#include "backend/generic/recurrent/in_place.h"
#include "backend/layout.h"
#include "backend/nodes.h"
#include "base/text.h"

namespace ptekit {
namespace {

constexpr size_t kMaxEmitProblems = 100;

// A loop stacks its results by a chain of these, which would take quadratic time if each copied the stack.
bool inserts_in_place(const ir::Node& node) {
  const ir::Value& base = node.inputs[0];
  return (base.from<ir::Insert>() != nullptr || base.from<ir::Undefined>() != nullptr) && base.users().size() == 1 &&
         base.node->parent == node.parent;
}

// The same for a loop that stays one.
bool scatters_in_place(const ir::Node& node) {
  const ir::Value& base = node.inputs[0];
  return base.from<ir::LoopValue>() != nullptr && base.users().size() == 1 && base.node->parent == node.parent;
}

// Of the tensors that are computed, and so lie whole in the arena.
int64_t largest_tensor_bytes(const ir::Block& block, const std::set<const ir::Node*>& in_bands) {
  int64_t largest = 0;
  for (const ir::Node& node : block) {
    for (const ir::Block& inner : node.blocks) largest = std::max(largest, largest_tensor_bytes(inner, in_bands));
    if (in_bands.contains(&node)) continue;
    if (node.is_constant || node.as<ir::View>() || node.as<ir::Reshape>() || node.as<ir::ReadState>()) continue;
    for (const ir::Node::Result& result : node.results) {
      largest = std::max(largest, element_count(result.shape) * size_of(result.dtype));
    }
  }
  return largest;
}

class GraphEmitter {
 public:
  GraphEmitter(Builder& builder, ScheduledEntry& entry, StateBuffers& state, Problems& problems,
               std::span<const Cascade> cascades, std::vector<EmittedLayer>* layers)
      : builder_(builder), entry_(entry), state_(state), problems_(problems), cascades_(cascades), layers_(layers) {}

  void emit(const ir::Graph& graph) {
    for (const Port& port : graph.inputs) {
      at_edge(fmt::format("input {}", entry_.inputs.size()), -1,
              [&] { entry_.inputs.push_back({port, builder_.temporary(port.type)}); });
    }
    const Operands results = emit_block(graph.body());
    for (size_t i = 0; i < results.size(); ++i) {
      at_edge(fmt::format("output {}", i), narrow(std::ssize(graph.operators)), [&] {
        // Outputs lie in the arena, so a caller may write to them.
        const bool in_arena = builder_.buffer_of(results[i]).kind == BufferKind::Temporary;
        const Port& port = graph.outputs[i];
        entry_.outputs.push_back({port, (in_arena ? dense : copied)(builder_, results[i], port.type.dim_order)});
      });
    }
  }

 private:
  void at_edge(const std::string& name, int32_t instruction, const std::function<void()>& action) {
    builder_.set_origin(name, instruction);
    concerning(name, action);
  }

  Operands operands_of(const ir::Node& node) const {
    Operands operands;
    for (const ir::Value& input : node.inputs) operands.push_back(results_.at(input.node)[input.index]);
    return operands;
  }

  // Returns what it yields, under the origin of its last node.
  Operands emit_block(const ir::Block& block) {
    for (const ir::Node& node : block) {
      if (node.origin.get() != origin_) begin_operator(node.origin.get());
      if (&node == &block.back()) break;
      const size_t first_step = builder_.steps().size();
      const Operands& results = results_[&node] = emit_or_report(node);
      if (layers_ != nullptr && &block == &node.graph->body()) record_layer(node, first_step);
      for (size_t i = 0; i < results.size(); ++i) {
        if (node.results[i].ends_operator) operator_results_[results[i].buffer].push_back(results[i]);
      }
    }
    builder_.set_origin(origin_->name, origin_->instruction);
    return operands_of(block.back());
  }

  void record_layer(const ir::Node& node, size_t first_step) {
    const std::span steps = std::span(builder_.steps()).subspan(first_step);
    if (steps.empty() || node.results.size() != 1) return;
    for (Step& step : steps) step.layer = narrow(std::ssize(*layers_));
    layers_->push_back({&node, operands_of(node), results_.at(&node).front()});
  }

  bool is_next_stage(const ir::Node& node) const {
    return !cascades_.empty() && cascades_.front().stages[stages_.size()].node == &node;
  }

  // The steps come with the last stage.
  Operand add_stage(const ir::Node& node, const Operands& in) {
    const Cascade& cascade = cascades_.front();
    Operand result = cascade.stages[stages_.size()].result;
    result.buffer = builder_.temporary(contiguous_type(result.dtype, result.shape)).buffer;
    stages_.push_back({&node, in, result});
    if (stages_.size() < cascade.stages.size()) return result;
    emit_cascade(builder_, cascade, stages_);
    builder_.set_origin(origin_->name, origin_->instruction);
    stages_.clear();
    cascades_ = cascades_.subspan(1);
    return result;
  }

  void begin_operator(const ir::Origin* origin) {
    std::vector<Step>& steps = builder_.steps();
    // A kernel sees its output in a shape of its own, or writes only a part. The last step to write a result shows
    // that.
    for (size_t index = steps.size(); index-- > first_step_;) {
      Operands& outputs = steps[index].outputs;
      if (outputs.size() != 1) continue;
      if (auto completed = operator_results_.extract(outputs[0].buffer)) outputs = std::move(completed.mapped());
    }
    if (steps.size() == first_step_ && origin_ != nullptr)
      note_fate(entry_.operators, origin_->instruction, Fate::View);
    operator_results_.clear();
    first_step_ = steps.size();
    origin_ = origin;
    builder_.set_origin(origin->name, origin->instruction);
  }

  Operands emit_or_report(const ir::Node& node) try {
    return emit_any(node, operands_of(node));
  } catch (const Error& error) {
    const std::string message = fmt::format("{}: {}", node.origin->name, error.what());
    if (problems_.all().size() < kMaxEmitProblems && reported_.insert(message).second) {
      problems_.add(Error(error.code(), fmt::format("{}, instruction {}: {}", printable(entry_.method),
                                                    node.origin->instruction, message)));
    }
    Operands stand_ins;
    for (const ir::Node::Result& result : node.results) {
      const Operand element = builder_.temporary(contiguous_type(result.dtype, {}));
      stand_ins.push_back(broadcast_to(element, result.shape));
    }
    return stand_ins;
  }

  Operands emit_any(const ir::Node& node, const Operands& in) {
    if (is_next_stage(node)) return {add_stage(node, in)};
    if (const auto* op = node.as<ir::Input>()) return {entry_.inputs[op->index].operand};
    if (const auto* op = node.as<ir::ReadState>()) return {buffer_for(op->state)};
    if (const auto* op = node.as<ir::NpuJob>()) return emit_delegate(builder_, *op, in);
    if (const auto* op = node.as<ir::HostCall>()) return emit_delegate(builder_, *op, in);
    if (const auto* op = node.as<ir::Lstm>()) return emit_recurrent(builder_, *op, in);
    if (const auto* op = node.as<ir::Gru>()) return emit_recurrent(builder_, *op, in);
    if (const auto* op = node.as<ir::Svdf>()) return emit_recurrent(builder_, *op, in);
    if (node.as<ir::If>() != nullptr) return emit_if(node, in[0]);
    if (node.as<ir::Loop>() != nullptr) return emit_loop(node, in);
    if (const auto* op = node.as<ir::LoopValue>()) return {loop_values_.back().at(op->index)};
    if (const auto* op = node.as<ir::ShiftState>()) {
      const Operand state = buffer_for(op->state);
      const int64_t frames = in[0].shape[op->axis];
      const int64_t kept = state.shape[op->axis] - frames;
      emit_copy(builder_, sliced(state, op->axis, frames, kept), sliced(state, op->axis, 0, kept));
      emit_copy(builder_, in[0], sliced(state, op->axis, kept, frames));
      return {};
    }
    if (const auto* op = node.as<ir::WriteState>()) {
      if (op->indexing) emit_put(builder_, buffer_for(op->state), *op->indexing, in, false);
      if (!op->indexing && !update_in_place(builder_, node, in[0], buffer_for(op->state))) {
        emit_copy(builder_, in[0], buffer_for(op->state));
      }
      return {};
    }
    if (const auto* op = node.as<ir::Insert>(); op != nullptr && inserts_in_place(node)) {
      emit_copy(builder_, in[1], emit_node(builder_, op->place, in));
      return {in[0]};
    }
    if (const auto* op = node.as<ir::Scatter>(); op != nullptr && !op->adds && scatters_in_place(node)) {
      emit_put(builder_, in[0], op->indexing, std::span(in).subspan(1), false);
      return {in[0]};
    }
    return {emit_pure_operation(builder_, node.operation, in)};
  }

  void aim_here(size_t jump) { builder_.steps()[jump].destination = narrow(std::ssize(builder_.steps())); }

  Operands emit_loop(const ir::Node& node, const Operands& first_values) {
    Operands values;
    for (const Operand& first : first_values)
      values.push_back(copied(builder_, first, order_like({first}, first.shape)));
    loop_values_.push_back(values);
    const int32_t start = narrow(std::ssize(builder_.steps()));
    const size_t leave = builder_.emit_jump(contiguous(builder_, emit_block(node.blocks[0])[0]));
    Operands next = emit_block(node.blocks[1]);
    const auto stays = [&](size_t i) {
      return next[i].buffer == values[i].buffer && next[i].offset == 0 && next[i].strides == values[i].strides;
    };
    // The values change all at once, so one that shows another is saved first.
    for (size_t i = 0; i < next.size(); ++i) {
      if (!stays(i) && std::ranges::count(values, next[i].buffer, &Operand::buffer) > 0)
        next[i] = copied(builder_, next[i], values[i].order());
    }
    for (size_t i = 0; i < next.size(); ++i) {
      if (!stays(i)) emit_copy(builder_, next[i], values[i]);
    }
    const size_t repeat = builder_.emit_jump(std::nullopt);
    builder_.steps()[repeat].destination = start;
    aim_here(leave);
    loop_values_.pop_back();
    return values;
  }

  Operands emit_if(const ir::Node& node, const Operand& condition) {
    const size_t skip_first = builder_.emit_jump(contiguous(builder_, condition));
    Operands joined = emit_block(node.blocks[0]);
    for (Operand& result : joined) {
      const Operand own = std::exchange(result, builder_.temporary({result.dtype, result.shape, result.order()}));
      emit_copy(builder_, own, result);
    }
    const size_t skip_second = builder_.emit_jump(std::nullopt);
    aim_here(skip_first);
    const Operands second = emit_block(node.blocks[1]);
    for (size_t i = 0; i < joined.size(); ++i) emit_copy(builder_, second[i], joined[i]);
    aim_here(skip_second);
    return joined;
  }

  Operand buffer_for(const std::shared_ptr<const ir::State>& state) {
    if (!state_.contains(state)) {
      const Operand buffer = builder_.state(state->type, state->initial_value);
      builder_.buffer_of(buffer).name = state->name;
      builder_.buffer_of(buffer).owner = state->owner;
      builder_.buffer_of(buffer).is_guessed_state = state->is_guessed;
      state_.emplace(state, buffer);
    }
    return state_.at(state);
  }

  Builder& builder_;
  ScheduledEntry& entry_;
  StateBuffers& state_;
  Problems& problems_;
  std::span<const Cascade> cascades_;  // that are still to come
  std::vector<EmittedLayer> stages_;   // of the first of those, so far
  std::vector<EmittedLayer>* layers_;
  std::set<std::string> reported_;
  std::unordered_map<const ir::Node*, Operands> results_;
  std::vector<Operands> loop_values_;  // the innermost loop's last

  // Of the operator whose nodes are being emitted.
  const ir::Origin* origin_ = nullptr;
  size_t first_step_ = 0;
  std::map<BufferId, Operands> operator_results_;
};

}  // namespace

Operand emit_pure_operation(Builder& builder, const ir::Operation& operation, const Operands& in) {
  const auto emit = [&](const auto& op) -> Operand {
    if constexpr (requires { emit_node(builder, op, in); }) return emit_node(builder, op, in);
    throw std::logic_error(fmt::format("a {} is emitted as if it had no effect", op.kName));
  };
  return std::visit(emit, operation);
}

ScheduledEntry emit_graph(Schedule& schedule, StateBuffers& state, const ir::Graph& graph, const Machine& machine,
                          Problems& problems, std::span<const Cascade> cascades, std::vector<EmittedLayer>* layers) {
  std::set<const ir::Node*> in_bands;
  for (const Cascade& cascade : cascades) {
    for (size_t i = 0; i < cascade.stages.size(); ++i) {
      if (!cascade.is_needed_whole[i]) in_bands.insert(cascade.stages[i].node);
    }
  }
  ScheduledEntry entry{.method = graph.name, .operators = graph.operators};
  Builder builder(schedule, entry, machine, largest_tensor_bytes(graph.body(), in_bands));
  try {
    GraphEmitter(builder, entry, state, problems, cascades, layers).emit(graph);
  } catch (const Error& error) {
    problems.add(Error(error.code(), fmt::format("{}: {}", printable(graph.name), error.what())));
  }
  return entry;
}

}  // namespace ptekit
