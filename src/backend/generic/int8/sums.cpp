#include "backend/generic/int8/sums.h"

#include <algorithm>
#include <span>

namespace ptekit {

ir::Interval sum_bounds(const QuantizedConvolution& layer, int64_t channel) {
  const auto filter = std::span(layer.weights).subspan(channel * layer.filter_size(), layer.filter_size());
  return ir::Interval()
      .plus_products(filter, ir::Interval::of_bits(8).plus(-layer.input_zero_point))
      .plus(layer.bias[channel]);
}

void simplify_constant_outputs(QuantizedConvolution& layer) {
  constexpr int32_t kShift = 8;
  constexpr int32_t kLeastUsualShift = -16;
  for (int64_t channel = 0; channel < layer.output_channels(); ++channel) {
    // Others are left alone, since they may share their scale.
    device::Rescale& scale = layer.scales[channel];
    if (scale.multiplier < 0 || (scale.multiplier != 0 && scale.shift >= kLeastUsualShift)) continue;
    const ir::Interval sums = sum_bounds(layer, channel);
    if (!sums.fits_bits(32)) continue;
    const int8_t output = device::requantize(narrow(sums.low), scale, layer.range);
    if (output != device::requantize(narrow(sums.high), scale, layer.range)) continue;
    std::fill_n(layer.weights.begin() + channel * layer.filter_size(), layer.filter_size(), 0);
    layer.bias[channel] = (output - layer.range.zero_point) * (1 << kShift);
    scale = {1 << 30, 1 - kShift};
  }
}

}  // namespace ptekit
