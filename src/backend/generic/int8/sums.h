// What the weights of an int8 layer prove about its sums, for any inputs.
#pragma once

#include "backend/generic/int8/layers.h"
#include "ir/interval.h"

namespace ptekit {

// With the bias.
ir::Interval sum_bounds(const QuantizedConvolution& layer, int64_t channel);

// Training leaves some channels dead, with a tiny scale and a huge bias, and one of those would send its whole layer
// to a slower kernel. So a channel whose output is the same for all inputs gets zero weights and a plain scale.
void simplify_constant_outputs(QuantizedConvolution& layer);

}  // namespace ptekit
