// Chooses the kernel for an addition.
#include "compile/int8/binary.h"
#include "compile/int8/layers.h"

namespace ptekit {

std::vector<Kernel> add_kernels(const Features&) { return {PTEKIT_QUANTIZED_BINARY_KERNEL(QuantizedAdd)}; }

Operand emit_add(Builder& builder, const Operand& first, const Operand& second, const device::QuantizedAdd& add) {
  return emit_quantized_binary(builder, PTEKIT_QUANTIZED_BINARY_KERNEL(QuantizedAdd), first, second, add);
}

}  // namespace ptekit
