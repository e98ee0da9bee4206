// Int8 softmax along rows. The output has a scale of 1/256 and a zero point of -128.
//
// An input is at most 255 steps below its row's maximum, so the host tabulates the exponential.
#pragma once

#include "kernels/fixed_point.h"

namespace ptekit::device {

struct SoftmaxParams {
  Address output;
  Address input;
  Address exponentials;  // int32_t, Q0.31, by distance from the maximum; the last stands for all greater distances
  int32_t last_distance;
  int32_t rows;
  int32_t columns;
};

namespace scalar {

// 1 / (1 + x) for x in [0, 1), both Q0.31, by Newton's method in Q2.29 on half the denominator.
inline int32_t reciprocal_of_one_plus(uint32_t x) {
  constexpr int32_t kOne = 1 << 29;
  constexpr int32_t k48Over17 = 1515870810;
  constexpr int32_t kMinus32Over17 = -1010580540;
  const auto half_denominator = static_cast<int32_t>((x + 0x80000000U) >> 1);
  int32_t estimate = k48Over17 + multiply_q31(half_denominator, kMinus32Over17);
  for (int round = 0; round < 3; ++round) {
    estimate += 4 * multiply_q31(estimate, kOne - multiply_q31(half_denominator, estimate));
  }
  return estimate >= 1 << 30 ? INT32_MAX : 2 * estimate;
}

inline ptekit_status softmax(const SoftmaxParams& params, Memory memory) {
  constexpr int32_t kSumIntegerBits = 12;
  const auto* exponentials = memory.at<const int32_t>(params.exponentials);
  const auto* input = memory.at<const int8_t>(params.input);
  auto* output = memory.at<int8_t>(params.output);
  const int32_t columns = params.columns;
  for (int32_t row = 0; row < params.rows; ++row, input += columns, output += columns) {
    int32_t highest = INT8_MIN;
    for (int32_t i = 0; i < columns; ++i) highest = max<int32_t>(highest, input[i]);
    const auto exponential = [&](int32_t i) { return exponentials[min(highest - input[i], params.last_distance)]; };

    // The sum is at least 1.0, from the maximum. From 512.0 on every share rounds to zero, so it may stop there.
    constexpr uint32_t kSumLimit = 512U << (31 - kSumIntegerBits);
    uint32_t sum = 0;
    for (int32_t i = 0; i < columns && sum < kSumLimit; ++i)
      sum += shift_right_rounded(exponential(i), kSumIntegerBits);
    const int32_t spare_bits = __builtin_clz(sum);
    const int32_t reciprocal = sum < kSumLimit ? reciprocal_of_one_plus((sum << spare_bits) & INT32_MAX) : 0;
    const int32_t shift = min<int32_t>(kSumIntegerBits - spare_bits + 23, 31);
    for (int32_t i = 0; i < columns; ++i) {
      const int32_t share = shift_right_rounded(multiply_q31(reciprocal, exponential(i)), shift);
      output[i] = static_cast<int8_t>(min<int32_t>(share, 255) - 128);
    }
  }
  return PTEKIT_OK;
}

}  // namespace scalar
}  // namespace ptekit::device
