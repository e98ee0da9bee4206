// Bounds on an integer, such as those that a filter's weights set on its sum for any inputs.
#pragma once

#include <cstdint>
#include <span>

namespace ptekit::ir {

struct Interval {
  int64_t low = 0;
  int64_t high = 0;

  static constexpr Interval of_bits(int bits) { return {-(int64_t{1} << (bits - 1)), (int64_t{1} << (bits - 1)) - 1}; }

  Interval plus(int64_t offset) const { return {low + offset, high + offset}; }

  Interval plus_products(std::span<const int8_t> weights, Interval inputs) const {
    Interval sum = *this;
    for (const int8_t weight : weights) {
      sum.low += weight * (weight < 0 ? inputs.high : inputs.low);
      sum.high += weight * (weight < 0 ? inputs.low : inputs.high);
    }
    return sum;
  }

  // With any offset, however large.
  bool fits_bits(int bits, int64_t offset = 0) const {
    return offset >= of_bits(bits).low - low && offset <= of_bits(bits).high - high;
  }
};

}  // namespace ptekit::ir
