// Proves from its weights how few bits an int16 layer's sums need, and gives its scales the forms of
// kernels/int16_scales.h. All of it is for layers that round once.
#pragma once

#include <span>

#include "backend/generic/int8/layers.h"
#include "ir/interval.h"
#include "kernels/int16_scales.h"

namespace ptekit::int16 {

// The least and the greatest sum that any inputs give with these weights.
inline ir::Interval sum_bounds(std::span<const int8_t> weights) {
  return ir::Interval().plus_products(weights, ir::Interval::of_bits(16));
}

// For `count` channels from `first` on. Nothing if the sums or the scale of one of them are not of the usual kind.
std::optional<std::vector<device::OctetScales>> octet_scales(const QuantizedConvolution& layer, int64_t first,
                                                             int64_t count);

std::vector<device::WideScale> wide_scales(const QuantizedConvolution& layer, int64_t first, int64_t count);

// Gives each channel whose output is the same for all inputs weights of 0, and a bias and a scale of the usual kind.
void simplify_constant_channels(QuantizedConvolution& layer);

}  // namespace ptekit::int16
