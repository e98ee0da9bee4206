#include "backend/generic/int16/scales.h"

#include <algorithm>

namespace ptekit::int16 {
namespace {

constexpr int32_t kMultiplierBits = 15;
constexpr int32_t kDroppedBits = 16;  // by the high word of a product

// So far beyond int16, after any shift, that no sum brings it back.
constexpr int64_t kLargestOffset = int64_t{1} << 62;

int32_t short_multiplier(device::Rescale scale) {
  return narrow(std::min<int64_t>((int64_t{scale.multiplier} + (1 << 15)) >> 16, INT16_MAX));
}

device::WideScale wide_scale(const QuantizedConvolution& layer, int64_t channel) {
  const int32_t multiplier = short_multiplier(layer.scales[channel]);
  const int32_t shift = kMultiplierBits - layer.scales[channel].shift;
  const __int128_t exact =
      __int128_t{layer.wide_bias[channel]} * multiplier + (__int128_t{2 * layer.range.zero_point + 1} << (shift - 1));
  const auto offset = static_cast<int64_t>(std::clamp<__int128_t>(exact, -kLargestOffset, kLargestOffset));
  return {static_cast<uint32_t>(offset), static_cast<int32_t>(offset >> 32), multiplier, shift};
}

}  // namespace

std::optional<std::vector<device::OctetScales>> octet_scales(const QuantizedConvolution& layer, int64_t first,
                                                             int64_t count) {
  if (layer.range.zero_point != 0) return std::nullopt;
  std::vector<device::OctetScales> octets(divide_up(count, device::kOctet));
  for (int64_t i = 0; i < count; ++i) {
    const ir::Interval sums =
        sum_bounds(std::span(layer.weights).subspan((first + i) * layer.filter_size(), layer.filter_size()));
    const device::WideScale scale = wide_scale(layer, first + i);
    const int64_t bias = layer.wide_bias[first + i];
    if (!sums.fits_bits(32, bias) || scale.multiplier < 0 || scale.shift <= kDroppedBits) return std::nullopt;
    device::OctetScales& octet = octets[i / device::kOctet];
    octet.bias[i % device::kOctet] = narrow(bias);
    octet.multiplier[i % device::kOctet] = narrow<int16_t>(scale.multiplier);
    octet.shift[i % device::kOctet] = narrow<int8_t>(kDroppedBits - scale.shift);
  }
  return octets;
}

std::vector<device::WideScale> wide_scales(const QuantizedConvolution& layer, int64_t first, int64_t count) {
  std::vector<device::WideScale> scales;
  for (int64_t channel = first; channel < first + count; ++channel) scales.push_back(wide_scale(layer, channel));
  return scales;
}

// Training leaves some channels dead, with weights so small that the scale is tiny and the bias huge. One of those
// would send its whole layer the wide way.
void simplify_constant_channels(QuantizedConvolution& layer) {
  constexpr int32_t kEighthBits = 3;
  constexpr device::Rescale kEighth{1 << 30, 1 - kEighthBits};
  for (int64_t channel = 0; channel < layer.output_channels(); ++channel) {
    const auto filter = std::span(layer.weights).subspan(channel * layer.filter_size(), layer.filter_size());
    const ir::Interval sums = sum_bounds(filter);
    const device::WideScale scale = wide_scale(layer, channel);
    const int64_t output = scale.output(sums.low, layer.range.min, layer.range.max);
    if (output != scale.output(sums.high, layer.range.min, layer.range.max)) continue;
    std::ranges::fill(filter, 0);
    layer.wide_bias[channel] = (output - layer.range.zero_point) << kEighthBits;
    layer.scales[channel] = kEighth;
  }
}

}  // namespace ptekit::int16
