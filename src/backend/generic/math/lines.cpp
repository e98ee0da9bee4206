#include "backend/generic/math/lines.h"

#include "backend/nodes.h"
#include "kernels/scalar/lines.h"

namespace ptekit {

void set_lines(Builder& builder, StepDraft& step, device::LineParams& params, const Operand& output,
               const Operand& input, size_t axis, ReadRules rules) {
  expect_walkable(input);
  step.write(params.starts.operands[0], output);
  step.read(params.starts.operands[1], input, rules);
  set_loops(builder, step, params.starts.loops, loop_axes({without_axis(output, axis), without_axis(input, axis)}));
  params.line = {
      narrow(input.shape[axis]),
      {narrow(output.strides[axis] * size_of(output.dtype)), narrow(input.strides[axis] * size_of(input.dtype))}};
}

// In the order of kWideTypes.
std::vector<Kernel> running_sum_kernels() {
  return {PTEKIT_KERNEL("kernels/scalar/lines.h", types_of<int32_t>(), scalar::running_sum<int32_t>),
          PTEKIT_KERNEL("kernels/scalar/lines.h", types_of<int64_t>(), scalar::running_sum<int64_t>),
          PTEKIT_KERNEL("kernels/scalar/lines.h", types_of<float>(), scalar::running_sum<float>)};
}

std::vector<Kernel> ranking_kernels() {
  return {PTEKIT_KERNEL("kernels/scalar/lines.h", (types_of<int64_t, int32_t>()), scalar::rank<int32_t>),
          PTEKIT_KERNEL("kernels/scalar/lines.h", (types_of<int64_t, int64_t>()), scalar::rank<int64_t>),
          PTEKIT_KERNEL("kernels/scalar/lines.h", (types_of<int64_t, float>()), scalar::rank<float>)};
}

std::vector<Kernel> resampling_kernels() {
  return {PTEKIT_KERNEL("kernels/scalar/lines.h", types_of<float>(), scalar::resample)};
}

Operand emit_node(Builder& builder, const ir::RunningSum& op, const Operands& in) {
  const Operand& x = in[0];
  const size_t slot = wide_type_slot(x.dtype);
  const Operand input = converted(builder, x, kWideTypes[slot]);
  const Operand output = builder.temporary({input.dtype, x.shape, order_like({input}, x.shape)});
  device::LineParams params{};
  StepDraft step(params);
  set_lines(builder, step, params, output, input, op.axis);
  builder.emit(running_sum_kernels()[slot], step);
  return converted(builder, output, x.dtype);
}

Operand emit_node(Builder& builder, const ir::Rank& op, const Operands& in) {
  const Operand& x = in[0];
  const size_t slot = wide_type_slot(x.dtype);
  const Operand input = converted(builder, x, kWideTypes[slot]);
  Shape shape = x.shape;
  shape[op.axis] = op.count;
  Operand output = builder.temporary(contiguous_type(DType::Int64, shape));
  device::RankParams params{.count = narrow(op.count), .largest_first = op.largest_first, .nan_first = op.nan_first};
  StepDraft step(params);
  set_lines(builder, step, params.lines, output, input, op.axis);
  builder.emit(ranking_kernels()[slot], step);
  return output;
}

Operand emit_node(Builder& builder, const ir::Resample& op, const Operands& in) {
  const auto& [axis, spans] = op;
  const Operand& x = in[0];
  if (x.dtype != DType::Float32) refuse_type(x.dtype);
  std::vector<device::ResampleSpan> packed;
  std::vector<float> weights;
  for (const ir::Resample::Span& span : spans) {
    packed.push_back({narrow(span.first), narrow(std::ssize(span.weights))});
    weights.insert(weights.end(), span.weights.begin(), span.weights.end());
  }
  Shape shape = x.shape;
  shape[axis] = std::ssize(spans);
  Operand output = builder.temporary({x.dtype, shape, order_like({x}, x.shape)});
  device::ResampleParams params{.outputs = narrow(shape[axis])};
  StepDraft step(params);
  set_lines(builder, step, params.lines, output, x, axis);
  step.read(params.spans, builder.table(packed));
  step.read(params.weights, builder.table(weights));
  constexpr int64_t kLineCycles = 30;
  constexpr int64_t kWeightCycles = 23;
  step.cycles = without_axis(output, axis).elements() * (kLineCycles + kWeightCycles * std::ssize(weights));
  builder.emit(resampling_kernels().front(), step);
  return output;
}

}  // namespace ptekit
