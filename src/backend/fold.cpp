#include "backend/fold.h"

#include <map>
#include "backend/nodes.h"

namespace ptekit {
namespace {

constexpr int64_t kFoldedGrowthBytes = 256;  // about what the steps themselves would take
constexpr int64_t kMaxFoldedMacs = 100'000'000;

// Places every buffer of the steps in one block of host memory, or gives up if they should not be folded.
std::optional<std::map<BufferId, int64_t>> place_for_folding(const Schedule& schedule, std::span<const Step> steps,
                                                             BufferId first_new_buffer, int64_t& total_bytes) {
  std::map<BufferId, int64_t> offsets;
  int64_t constant_bytes = 0;
  int64_t largest_result = 0;
  int64_t overread = 0;
  for (const Step& step : steps) {
    if (step.is_jump() || step.kernel->native == nullptr || step.summary.macs > kMaxFoldedMacs) return std::nullopt;
    for (const Reference& reference : step.references) {
      const Buffer& buffer = schedule.buffers[reference.buffer];
      const bool is_result = buffer.kind == BufferKind::Temporary && reference.buffer >= first_new_buffer;
      if (!is_result && buffer.kind != BufferKind::Constant) return std::nullopt;
      overread = std::max(overread, reference.rules.overread);
      if (!offsets.emplace(reference.buffer, total_bytes).second) continue;
      total_bytes += round_up(buffer.bytes, PTEKIT_ALIGNMENT);
      if (is_result) largest_result = std::max(largest_result, buffer.bytes);
      if (!is_result) constant_bytes += buffer.bytes;
    }
  }
  total_bytes += overread;
  if (largest_result > constant_bytes + kFoldedGrowthBytes || total_bytes > device::Address::kMaxOffset) {
    return std::nullopt;
  }
  return offsets;
}

}  // namespace

void fold_steps(Builder& builder, const std::function<void()>& emit_steps) {
  Schedule& schedule = builder.schedule();
  const size_t first_step = builder.steps().size();
  const auto first_new_buffer = static_cast<BufferId>(schedule.buffers.size());
  const Features target = builder.features();
  builder.set_features({});
  try {
    emit_steps();
  } catch (...) {
    builder.set_features(target);
    throw;
  }
  builder.set_features(target);

  const std::span<const Step> steps = std::span(builder.steps()).subspan(first_step);
  int64_t total_bytes = 0;
  const auto offsets = place_for_folding(schedule, steps, first_new_buffer, total_bytes);
  if (!offsets) return;

  Bytes memory(total_bytes);
  for (const auto& [id, offset] : *offsets) std::ranges::copy(schedule.buffers[id].data, memory.begin() + offset);
  uint8_t* const regions[] = {memory.data()};
  for (const Step& step : steps) {
    const Bytes params = resolved_params(step, [&](const Reference& reference) {
      return device::Address::in(0, offsets->at(reference.buffer) + reference.offset);
    });
    if (const ptekit_status status = step.kernel->native(params.data(), regions); status != PTEKIT_OK) {
      bad_input("on its constant arguments, {}", ptekit_status_text(status));
    }
  }
  for (const auto& [id, offset] : *offsets) {
    Buffer& buffer = schedule.buffers[id];
    if (buffer.kind == BufferKind::Constant) continue;
    buffer.kind = BufferKind::Constant;
    buffer.owner = std::make_shared<const Bytes>(memory.begin() + offset, memory.begin() + offset + buffer.bytes);
    buffer.data = *buffer.owner;
  }
  builder.steps().resize(first_step);
}

std::optional<ir::Constant> ConstantFolder::fold(const ir::Node& node) try {
  if (!node.is_constant) return std::nullopt;
  Operands in;
  for (const ir::Value& input : node.inputs) {
    const auto* stored = input.from<ir::Constant>();
    if (stored != nullptr && !known_.contains(input.node->id))
      known_[input.node->id] = emit_node(builder_, *stored, {});
    if (!known_.contains(input.node->id)) return std::nullopt;
    in.push_back(known_[input.node->id]);
  }
  if (in.empty()) return std::nullopt;
  Operand result;
  fold_steps(builder_, [&] { result = emit_pure_operation(builder_, node.operation, in); });
  entry_.steps.clear();
  if (!builder_.is_constant(result)) return std::nullopt;
  known_[node.id] = result;
  if (result.buffer == in[0].buffer && result.dtype == in[0].dtype) return std::nullopt;
  const Buffer& buffer = builder_.buffer_of(result);
  return ir::Constant{result.dtype, result.shape, result.strides, result.offset, buffer.data, buffer.owner};
} catch (const Error&) {
  return std::nullopt;  // emitting the node meets the same error, and says which operator it concerns
}

}  // namespace ptekit
