// The usual Rescale, one below a half, in the form that is quickest to apply.
//
// Its multiplier m stands for a number from 1/2 to 1. Twice m, read as a signed word, stands for that number less 1, so
// multiply_q31(sum, m) is the sum plus the rounded high word of one product. And a shift that rounds halves up rounds
// them away from zero if a negative number is first lowered by 1.
#pragma once

#include "kernels/fixed_point.h"

namespace ptekit::device {

struct Downscale {
  int32_t less_one;  // 2 * multiplier - 2^32
  int32_t shift;     // to the right, 1 to 31
};

// Equals rescale(). The sign of the sum serves for that of the product: they differ only where the result is 0 anyway.
PTEKIT_INLINE int32_t downscale(int32_t sum, Downscale scale) {
  const auto high = static_cast<int32_t>((int64_t{sum} * scale.less_one + (int64_t{1} << 31)) >> 32);
  const int32_t halves = wrapping_add(sum + high, sum >> 31) >> (scale.shift - 1);
  return (halves >> 1) + (halves & 1);
}

}  // namespace ptekit::device
