// Adds or subtracts two int8 tensors by one weighted sum, which the host has tried on all 65,536 pairs of inputs.
#pragma once

#include "kernels/bytes.h"
#include "kernels/element.h"

namespace ptekit::device {

// clamp((a * first_factor + b * second_factor + offset) >> shift)
struct AffineAdd {
  using Element = int8_t;

  int32_t first_factor;
  int32_t second_factor;
  int32_t offset;
  int32_t shift;
  int32_t min;
  int32_t max;
};

// For dense tensors, and a result with all of int8's range.
struct AffineAddParams {
  Address output;
  Address first;
  Address second;
  int32_t count;
  AffineAdd add;
};

namespace scalar {

inline ptekit_status affine_add(const AffineAddParams& params, Memory memory) {
  const auto* first = memory.at<const int8_t>(params.first);
  const auto* second = memory.at<const int8_t>(params.second);
  auto* output = memory.at<int8_t>(params.output);
  const int32_t first_factor = params.add.first_factor;
  const int32_t second_factor = params.add.second_factor;
  const int32_t offset = params.add.offset;
  const int32_t shift = params.add.shift;
  const auto sum_of = [&](int32_t a, int32_t b) __attribute__((always_inline)) {
    int32_t sum = a * first_factor + offset;
    if (!PTEKIT_THUMB1) keep_opaque(sum);  // so that each product adds
    int32_t result = saturate_to_int8((sum + b * second_factor) >> shift);
    if (!PTEKIT_THUMB1) keep_opaque(result);  // or gcc extends its sign before it stores the byte
    return static_cast<int8_t>(result);
  };
  const int8_t* const end = output + params.count;
  for (const int8_t* const last = end - (params.count & 3); !PTEKIT_THUMB1 && output != last;) {
    PTEKIT_UNROLL
    for (int32_t i = 0; i < 4; i += 2) {
      const int32_t inputs[] = {first[i], second[i], first[i + 1], second[i + 1]};
      output[i] = sum_of(inputs[0], inputs[1]);
      output[i + 1] = sum_of(inputs[2], inputs[3]);
    }
    output += 4;
    first += 4;
    second += 4;
  }
  while (output != end) *output++ = sum_of(*first++, *second++);
  return PTEKIT_OK;
}

}  // namespace scalar
}  // namespace ptekit::device
