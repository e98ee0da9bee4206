// The positions of a sliding window, one output pixel after another, with all that the host can work out beforehand.
#pragma once

#include "runtime/kernel.h"

namespace ptekit::device {

// A position is that of the window's first tap in the input, so it is negative in the padding.
struct SweepAxis {
  int32_t first;
  int32_t end;  // one stride past the last position
  int32_t stride;
  uint32_t inner;  // from 0 to below this position, the window lies wholly inside the input
  uint32_t input;
  int32_t kernel;
  int32_t dilation;
  int32_t bytes;  // from one input position to the next
};

struct Sweep {
  SweepAxis rows;
  SweepAxis columns;
  int32_t pixels;  // of the output, in all batches
};

struct SweepCursor {
  PTEKIT_INLINE SweepCursor(const Sweep& sweep, const int8_t* input)
      : image(reinterpret_cast<uintptr_t>(input)), top(sweep.rows.first), left(sweep.columns.first) {}

  PTEKIT_INLINE bool is_inside(const Sweep& sweep) const {
    return static_cast<uint32_t>(top) < sweep.rows.inner && static_cast<uint32_t>(left) < sweep.columns.inner;
  }

  // The address of the first tap. It is an integer because it may lie outside the input.
  PTEKIT_INLINE uintptr_t corner(const Sweep& sweep) const {
    return image + static_cast<uintptr_t>(top) * sweep.rows.bytes + static_cast<uintptr_t>(left) * sweep.columns.bytes;
  }

  PTEKIT_INLINE void advance(const Sweep& sweep) {
    left += sweep.columns.stride;
    if (left != sweep.columns.end) return;
    left = sweep.columns.first;
    top += sweep.rows.stride;
    if (top != sweep.rows.end) return;
    top = sweep.rows.first;
    image += sweep.rows.input * sweep.rows.bytes;
  }

  uintptr_t image;
  int32_t top;
  int32_t left;
};

}  // namespace ptekit::device
