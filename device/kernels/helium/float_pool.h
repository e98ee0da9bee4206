// Float pooling over four or more channels, on the parameters of the scalar kernels.
#pragma once

#include "kernels/helium/floats.h"
#include "kernels/scalar/float_pool.h"

#ifdef PTEKIT_HAS_MVE_FLOAT

namespace ptekit::device::helium {

template <bool kAverage>
ptekit_status float_pool(const FloatPoolParams& params, Memory memory) {
  const auto* input = memory.at<const float>(params.input);
  auto* output = memory.at<float>(params.output);
  const Window& window = params.window;
  const int32_t channels = params.channels;
  for_each_window(window, [&](int32_t image, const TapRange& rows, int32_t x) {
    const TapRange columns = taps_at(window.columns, x);
    const bool counts_padding = params.counts_padding != 0;
    const int32_t taps =
        averaged_taps(window.rows, rows, counts_padding) * averaged_taps(window.columns, columns, counts_padding);
    const float share = 1 / static_cast<float>(params.divisor != 0 ? params.divisor : taps);
    for (int32_t next = 0; next < channels; next += 4) {
      const int32_t channel = fitted_start(next, 4, channels);
      const float* plane = input + image * channels + channel;
      Floats result = splat(kAverage ? 0 : -__builtin_inff());
      Floats nans = result;
      for_each_tap(params, plane, rows, columns, [&](float, int32_t pixel) {
        const Floats value = load(plane + pixel * channels);
        result = kAverage ? result + value : larger(result, value);
        nans = nan_or(value, nans);
      });
      store(output + channel, kAverage ? scaled(result, share) : nan_or(nans, result));
    }
    output += channels;
    return 1;
  });
  return PTEKIT_OK;
}

}  // namespace ptekit::device::helium

#endif
