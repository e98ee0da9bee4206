// An int8 addition as a layer, for the tables of kernels.
#pragma once

#include "backend/loops.h"
#include "kernels/scalar/add.h"
#include "kernels/scalar/affine_add.h"

namespace ptekit {

// The estimate that stands in for an addition of int8 or int16. Nothing if it could overflow, or be too far off.
template <class Integer>
std::optional<device::scalar::AddEstimate<Integer>> weighted_sum_of(const device::Addition<Integer>& add);

// Without such an estimate, every element takes the long way.
template <class Integer>
device::scalar::EstimatedAdd<Integer> with_estimate(const device::Addition<Integer>& add) {
  return {weighted_sum_of(add).value_or(device::scalar::AddEstimate<Integer>{}), add};
}

// An addition rounds up to six times, but has only 65,536 pairs of inputs. Most often one multiplication per input and
// one shift give the same result for all of them, and the host can find out by trying.
std::optional<device::AffineAdd> as_affine(const device::QuantizedAdd& add);

class Int8Addition {
 public:
  Int8Addition() = default;

  // The operands have any strides, and broadcast.
  Int8Addition(const Operand& a, const Operand& b, const device::QuantizedAdd& arithmetic);

  Operand first;  // both in the shape of the output
  Operand second;
  device::QuantizedAdd add{};

  TensorType output_type() const { return {DType::Int8, first.shape, order_}; }

  std::vector<LoopAxis> loops(const Operand& output) const { return loop_axes({output, first, second}); }

  // For the kernels that take QuantizedBinaryParams.
  template <class Operation>
  void emit_loops(Builder& builder, const Kernel& kernel, const Operation& operation, const Operand& output,
                  int64_t overread = 0) const {
    device::QuantizedBinaryParams<Operation> params{.operation = operation};
    StepDraft step(params);
    step.write(params.output, output);
    step.read(params.first, first, {elementwise_rules(first, output).lead, overread});
    step.read(params.second, second, {elementwise_rules(second, output).lead, overread});
    set_loops(builder, step, params.loops, loops(output));
    builder.emit(kernel, step);
  }

 private:
  DimOrder order_;
};

}  // namespace ptekit
