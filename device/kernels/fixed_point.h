// The integer arithmetic of int8 networks. It rounds twice, as CMSIS-NN and gemmlowp do, and every kernel family gives
// the same bits as these functions.
#pragma once

#include "runtime/kernel.h"

namespace ptekit::device {

// The real number multiplier * 2^(shift - 31).
struct Rescale {
  int32_t multiplier;
  int32_t shift;  // -31 to 31
};

// What turns a rescaled sum into an int8 value.
struct OutputRange {
  int32_t zero_point;
  int32_t min;
  int32_t max;
};

// Sums wrap, as in the hardware. Only a corrupt model overflows.
PTEKIT_INLINE int32_t wrapping_add(int32_t a, int32_t b) {
  return static_cast<int32_t>(static_cast<uint32_t>(a) + static_cast<uint32_t>(b));
}

PTEKIT_INLINE int32_t wrapping_shift_left(int32_t value, int32_t bits) {
  return static_cast<int32_t>(static_cast<uint32_t>(value) << bits);
}

// a * b / 2^31, with halves rounded up.
PTEKIT_INLINE int32_t multiply_q31(int32_t a, int32_t b) {
  return static_cast<int32_t>((int64_t{a} * b + (int64_t{1} << 30)) >> 31);
}

// value / 2^bits, with halves rounded away from zero. `bits` is 0 to 31.
PTEKIT_INLINE int32_t shift_right_rounded(int32_t value, int32_t bits) {
  const uint32_t fraction_mask = (1U << bits) - 1;
  const uint32_t last_to_round_down = (fraction_mask >> 1) + (value < 0 ? 1 : 0);
  return (value >> bits) + ((static_cast<uint32_t>(value) & fraction_mask) > last_to_round_down ? 1 : 0);
}

PTEKIT_INLINE int32_t rescale(int32_t value, Rescale scale) {
  if (scale.shift >= 0) return multiply_q31(wrapping_shift_left(value, scale.shift), scale.multiplier);
  return shift_right_rounded(multiply_q31(value, scale.multiplier), -scale.shift);
}

PTEKIT_INLINE int8_t requantize(int32_t sum, Rescale scale, const OutputRange& range) {
  return static_cast<int8_t>(clamp(wrapping_add(rescale(sum, scale), range.zero_point), range.min, range.max));
}

}  // namespace ptekit::device
