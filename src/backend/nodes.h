// Emits the steps of one operation, and returns its result. The operands have any strides.
#pragma once

#include "image/builder.h"
#include "ir/graph.h"

namespace ptekit {

using Operands = std::vector<Operand>;

// For one whose only result depends on its inputs alone. Throws std::logic_error for any other.
Operand emit_pure_operation(Builder& builder, const ir::Operation& operation, const Operands& in);

// In generic/movement.cpp.
Operand emit_node(Builder& builder, const ir::Constant& op, const Operands& in);
Operand emit_node(Builder& builder, const ir::Undefined& op, const Operands& in);
Operand emit_node(Builder& builder, const ir::View& op, const Operands& in);
Operand emit_node(Builder& builder, const ir::Reshape& op, const Operands& in);
Operand emit_node(Builder& builder, const ir::Copy& op, const Operands& in);
Operand emit_node(Builder& builder, const ir::Concat& op, const Operands& in);
Operand emit_node(Builder& builder, const ir::Pad& op, const Operands& in);
Operand emit_node(Builder& builder, const ir::Insert& op, const Operands& in);

// In generic/math/.
Operand emit_node(Builder& builder, const ir::Gather& op, const Operands& in);
Operand emit_node(Builder& builder, const ir::Scatter& op, const Operands& in);
Operand emit_node(Builder& builder, const ir::Map& op, const Operands& in);
Operand emit_node(Builder& builder, const ir::Reduce& op, const Operands& in);
Operand emit_node(Builder& builder, const ir::RunningSum& op, const Operands& in);
Operand emit_node(Builder& builder, const ir::Rank& op, const Operands& in);
Operand emit_node(Builder& builder, const ir::Resample& op, const Operands& in);

// In generic/int8/elementwise.cpp and look_up.cpp.
Operand emit_node(Builder& builder, const ir::Quantize& op, const Operands& in);
Operand emit_node(Builder& builder, const ir::Dequantize& op, const Operands& in);
Operand emit_node(Builder& builder, const ir::QuantizedMap& op, const Operands& in);
Operand emit_node(Builder& builder, const ir::Table& op, const Operands& in);

// In generic/int8/requantize.cpp and sum.cpp.
Operand emit_node(Builder& builder, const ir::Requantize& op, const Operands& in);
Operand emit_node(Builder& builder, const ir::QuantizedSum& op, const Operands& in);

// In generic/int8/bilinear.cpp.
Operand emit_node(Builder& builder, const ir::Int8Bilinear& op, const Operands& in);
Kernel bilinear_kernel(const Features& features);

// In generic/int8/rows.cpp.
Operand emit_node(Builder& builder, const ir::MaskedSoftmax& op, const Operands& in);
Operand emit_node(Builder& builder, const ir::Normalize& op, const Operands& in);
Kernel masked_softmax_kernel(const Features& features);
Kernel normalize_kernel(const Features& features);

// In generic/recurrent/.
Operand emit_node(Builder& builder, const ir::Int16Activation& op, const Operands& in);
Operands emit_recurrent(Builder& builder, const ir::Lstm& op, const Operands& in);
Operands emit_recurrent(Builder& builder, const ir::Gru& op, const Operands& in);
Operands emit_recurrent(Builder& builder, const ir::Svdf& op, const Operands& in);

// In generic/layers.cpp, which hands each to the float or the int8 kernels.
Operand emit_node(Builder& builder, const ir::Softmax& op, const Operands& in);
Operand emit_node(Builder& builder, const ir::Convolution& op, const Operands& in);
Operand emit_node(Builder& builder, const ir::MatMul& op, const Operands& in);
Operand emit_node(Builder& builder, const ir::Pool& op, const Operands& in);

// In generic/float/fourier.cpp and grid_sample.cpp.
Operand emit_node(Builder& builder, const ir::Fourier& op, const Operands& in);
Kernel fourier_kernel();
Operand emit_node(Builder& builder, const ir::GridSample& op, const Operands& in);

// In ethosu/ and generic/host_call.cpp.
Operands emit_delegate(Builder& builder, const ir::NpuJob& op, const Operands& in);
Operands emit_delegate(Builder& builder, const ir::HostCall& op, const Operands& in);

}  // namespace ptekit
