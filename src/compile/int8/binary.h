// Emits the scalar kernel for two quantised operands.
#pragma once

#include "compile/loops.h"
#include "kernels/scalar/quantized_binary.h"

#define PTEKIT_QUANTIZED_BINARY_KERNEL(Operation) \
  PTEKIT_KERNEL("kernels/scalar/quantized_binary.h", scalar::quantized_binary<Operation>)

namespace ptekit {

template <class Operation>
Operand emit_quantized_binary(Builder& builder, const Kernel& kernel, const Operand& first, const Operand& second,
                              const Operation& operation) {
  const Shape shape = broadcast_shape(first.shape, second.shape);
  const Operand a = broadcast_to(first, shape);
  const Operand b = broadcast_to(second, shape);
  Operand output = builder.temporary({first.dtype, shape, (first.elements() >= second.elements() ? a : b).order()});

  device::QuantizedBinaryParams<Operation> params{.operation = operation};
  StepDraft step(params);
  step.write(params.output, output);
  step.read(params.first, a, elementwise_rules(a, output));
  step.read(params.second, b, elementwise_rules(b, output));
  set_loops(builder, step, params.loops, loop_axes({output, a, b}));
  builder.emit(kernel, step);
  return output;
}

}  // namespace ptekit
