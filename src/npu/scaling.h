// Fixed-point scaling, the one place where the NPU rounds: value * multiplier / 2^shift.
#pragma once

#include <cstdint>

namespace ptekit::npu {

enum class Rounding : uint8_t {
  Double,   // as if rounded at bit 31 and again at the shift, there with halves away from zero
  Natural,  // halves up
  TowardZero,
  Down,
};

struct Scale {
  int64_t multiplier = 1;
  int shift = 0;  // up to 63
  Rounding rounding = Rounding::Natural;
  int headroom = 0;  // double rounding acts as if the value had first been shifted left by this much, up to 30

  bool is_identity() const { return multiplier == int64_t{1} << shift; }

  int64_t operator()(int64_t value) const {
    const __int128 product = static_cast<__int128>(value) * multiplier;
    return static_cast<int64_t>(shift == 0 ? product : (product + nudge(value < 0)) >> shift);
  }

 private:
  int64_t nudge(bool negative) const {
    const int64_t half = int64_t{1} << (shift - 1);
    const int64_t first_half = shift > 31 - headroom ? int64_t{1} << (30 - headroom) : 0;
    switch (rounding) {
      case Rounding::Double:
        return negative ? half - first_half : half + first_half;
      case Rounding::Natural:
        return half;
      case Rounding::TowardZero:
        return negative ? half - 1 + half : 0;
      case Rounding::Down:
        break;
    }
    return 0;
  }
};

}  // namespace ptekit::npu
