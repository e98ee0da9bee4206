// The part of a sliding window that lies on the input, along one axis.
#pragma once

#include "kernels/window.h"

namespace ptekit::device {

// Tap k, from `first` up to `end`, reads the input at origin + k * dilation. There may be none.
struct TapRange {
  int32_t origin;
  int32_t first;
  int32_t end;
};

PTEKIT_INLINE TapRange taps_at(const WindowAxis& axis, int32_t output_position) {
  TapRange taps{output_position * axis.stride - axis.pad, 0, axis.kernel};
  if (taps.origin < 0) taps.first = (axis.dilation - 1 - taps.origin) / axis.dilation;
  if (taps.origin + (axis.kernel - 1) * axis.dilation >= axis.input) {
    taps.end = (axis.input - taps.origin + axis.dilation - 1) / axis.dilation;
  }
  return taps;
}

// The windows before this output position end inside the input.
PTEKIT_INLINE int32_t first_window_past_input(const WindowAxis& axis) {
  const int32_t room = axis.input + axis.pad - (axis.kernel - 1) * axis.dilation;
  return min((room + axis.stride - 1) / axis.stride, axis.output);
}

// Calls `visit(image, rows, x)` along each output row, in order. `image` counts pixels before the batch's first, and
// `visit` returns how many pixels it has made.
template <class Visit>
PTEKIT_INLINE void for_each_window(const Window& window, Visit visit) {
  for (int32_t batch = 0; batch < window.batches; ++batch) {
    const int32_t image = batch * window.rows.input * window.columns.input;
    for (int32_t y = 0; y < window.rows.output; ++y) {
      const TapRange rows = taps_at(window.rows, y);
      for (int32_t x = 0; x < window.columns.output;) x += visit(image, rows, x);
    }
  }
}

}  // namespace ptekit::device
