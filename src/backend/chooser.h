// Chooses the kernel for a quantised layer: the cheapest row that accepts it, in the tables that the processor can run.
// A near tie goes to the first row, so that a model links few kernels. `Layer` is QuantizedConvolution,
// QuantizedTransposedConvolution, QuantizedPooling or Int8Addition.
#pragma once

#include "backend/kernel_table.h"

namespace ptekit {

// The rows for layers of this kind and type of input, the widest family's first.
template <class Layer>
KernelRows<Layer> candidate_rows(const Features& features, const Layer& kind);

// All that those rows may link.
template <class Layer>
std::vector<Kernel> candidate_kernels(const Features& features, const Layer& kind);

template <class Layer>
struct Choice {
  const KernelRow<Layer>* row = nullptr;
  bool is_staged = false;  // the row cannot write the destination, so it writes a temporary that is then copied
  Estimate estimate;       // with that copy
};

template <class Layer>
Choice<Layer> choose(const Layer& layer, const KernelContext& context);

KernelContext context_for(Builder& builder, const Operand& destination);

// The destination has any strides, and does not overlap the input. The rest of its buffer is left alone.
template <class Layer>
void emit_cheapest(Builder& builder, const Layer& layer, const KernelContext& context);

}  // namespace ptekit
