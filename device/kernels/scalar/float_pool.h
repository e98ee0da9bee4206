// PyTorch's pooling on channels-last images, for floats and plain integers.
#pragma once

#include "kernels/scalar/arithmetic.h"
#include "kernels/taps.h"

namespace ptekit::device {

struct FloatPoolParams {
  Address output;
  Address input;
  Window window;
  int32_t channels;
  int32_t counts_padding;  // in the divisor of an average
  int32_t divisor;         // of every average, unless it is 0
};

// Calls `visit(value, pixel)` for the taps of one window on one channel, whose first element is `plane`.
template <class T, class Visit>
PTEKIT_INLINE void for_each_tap(const FloatPoolParams& params, const T* plane, const TapRange& rows,
                                const TapRange& columns, Visit visit) {
  const Window& window = params.window;
  for (int32_t ky = rows.first; ky < rows.end; ++ky) {
    const int32_t row = (rows.origin + ky * window.rows.dilation) * window.columns.input + columns.origin;
    for (int32_t kx = columns.first; kx < columns.end; ++kx) {
      const int32_t pixel = row + kx * window.columns.dilation;
      visit(plane[pixel * params.channels], pixel);
    }
  }
}

PTEKIT_INLINE int32_t averaged_taps(const WindowAxis& axis, const TapRange& taps, bool counts_padding) {
  return counts_padding ? min(axis.kernel, axis.input + axis.pad - taps.origin) : taps.end - taps.first;
}

namespace scalar {

// Every window covers some of the input, and has fewer than 2^31 taps.
template <class T>
ptekit_status average_pool(const FloatPoolParams& params, Memory memory) {
  const auto* input = memory.at<const T>(params.input);
  auto* output = memory.at<T>(params.output);
  const Window& window = params.window;
  for_each_window(window, [&](int32_t image, const TapRange& rows, int32_t x) {
    const TapRange columns = taps_at(window.columns, x);
    const int32_t taps = averaged_taps(window.rows, rows, params.counts_padding != 0) *
                         averaged_taps(window.columns, columns, params.counts_padding != 0);
    const auto divisor = static_cast<T>(params.divisor != 0 ? params.divisor : taps);
    for (int32_t channel = 0; channel < params.channels; ++channel) {
      T sum = 0;
      for_each_tap(params, input + image * params.channels + channel, rows, columns,
                   [&](T value, int32_t) { sum = element::add(sum, value); });
      if constexpr (kIsFloat<T>) {
        *output++ = sum / divisor;
      } else {
        *output++ = element::truncated_divide(sum, divisor).value;
      }
    }
    return 1;
  });
  return PTEKIT_OK;
}

// Gives each window's largest value, or with kPositions the pixel that holds it. NaN wins.
template <class T, bool kPositions>
ptekit_status max_pool(const FloatPoolParams& params, Memory memory) {
  const auto* input = memory.at<const T>(params.input);
  auto* output = memory.at<uint8_t>(params.output);
  T lowest;
  if constexpr (kIsFloat<T>) {
    lowest = -__builtin_inff();
  } else {
    lowest = static_cast<T>(uint64_t{1} << (8 * sizeof(T) - 1));
  }
  for_each_window(params.window, [&](int32_t image, const TapRange& rows, int32_t x) {
    const TapRange columns = taps_at(params.window.columns, x);
    for (int32_t channel = 0; channel < params.channels; ++channel) {
      T largest = lowest;
      int32_t position = -1;
      for_each_tap(params, input + image * params.channels + channel, rows, columns, [&](T value, int32_t pixel) {
        if (value > largest || is_nan(value) || (kPositions && position < 0)) {
          largest = value;
          position = pixel;
        }
      });
      if constexpr (kPositions) {
        store_element<int64_t>(output, position);
      } else {
        store_element(output, largest);
      }
      output += kPositions ? sizeof(int64_t) : sizeof(T);
    }
    return 1;
  });
  return PTEKIT_OK;
}

}  // namespace scalar
}  // namespace ptekit::device
