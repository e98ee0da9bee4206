// Elementwise operations on two quantised tensors, with any strides.
#pragma once

#include "kernels/fixed_point.h"
#include "kernels/loops.h"

namespace ptekit::device {

// Both inputs are brought to one scale, with 20 bits of room for their fractions.
struct QuantizedAdd {
  using Element = int8_t;
  static constexpr int32_t kFractionBits = 20;

  struct Input {
    int32_t zero_point;
    Rescale scale;
    PTEKIT_INLINE int32_t operator()(int32_t q) const {
      return rescale((q - zero_point) * (1 << kFractionBits), scale);
    }
  };

  PTEKIT_INLINE Element operator()(int32_t a, int32_t b) const {
    return requantize(wrapping_add(first(a), second(b)), scale, range);
  }

  Input first;
  Input second;
  Rescale scale;
  OutputRange range;
};

struct QuantizedMultiply {
  using Element = int8_t;

  PTEKIT_INLINE Element operator()(int32_t a, int32_t b) const {
    return requantize((a - first_zero_point) * (b - second_zero_point), scale, range);
  }

  int32_t first_zero_point;
  int32_t second_zero_point;
  Rescale scale;
  OutputRange range;
};

// Halves round away from zero, and a division by zero gives zero.
template <class Integer>
struct QuantizedDivide {
  using Element = Integer;

  PTEKIT_INLINE Element operator()(int32_t a, int32_t b) const {
    constexpr float kLimit = 1 << 20;  // beyond any 16-bit range
    const int32_t divisor = b - second_zero_point;
    const float quotient = divisor == 0 ? 0 : static_cast<float>(a - first_zero_point) / static_cast<float>(divisor);
    const auto halves = static_cast<int32_t>(clamp(quotient * scale, -kLimit, kLimit) * 2);
    return clamp(halves - halves / 2 + range.zero_point, range.min, range.max);
  }

  int32_t first_zero_point;
  int32_t second_zero_point;
  float scale;
  OutputRange range;
};

struct QuantizedMinimum {
  using Element = int8_t;
  PTEKIT_INLINE Element operator()(Element a, Element b) const { return min(a, b); }
};

struct QuantizedMaximum {
  using Element = int8_t;
  PTEKIT_INLINE Element operator()(Element a, Element b) const { return max(a, b); }
};

template <class Operation>
struct QuantizedBinaryParams {
  Address output;
  Address first;
  Address second;
  Loops<3> loops;
  Operation operation;
};

namespace scalar {

template <class Operation>
ptekit_status quantized_binary(const QuantizedBinaryParams<Operation>& params, Memory memory) {
  using Element = typename Operation::Element;
  uint8_t* starts[] = {memory.at<uint8_t>(params.output), memory.at<uint8_t>(params.first),
                       memory.at<uint8_t>(params.second)};
  const Operation operation = params.operation;
  const Axis<3> row = params.loops.row;
  Rows<3> rows(params.loops, memory);
  do {
    for (int32_t i = 0; i < row.count; ++i) {
      const auto element = [&](int operand) {
        return reinterpret_cast<Element*>(starts[operand] + i * row.steps[operand]);
      };
      *element(0) = operation(*element(1), *element(2));
    }
  } while (rows.next(starts));
  return PTEKIT_OK;
}

}  // namespace scalar
}  // namespace ptekit::device
