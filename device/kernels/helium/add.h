// Adds two dense int8 tensors of one layout.
#pragma once

#include "kernels/scalar/quantized_binary.h"

namespace ptekit::device::helium {

// clamp((a * first_factor + b * second_factor + offset) >> shift), where the host has tried all 65,536 pairs of a and
// b.
struct AffineAdd {
  int32_t first_factor;
  int32_t second_factor;
  int32_t offset;
  int32_t shift;
  int32_t min;
  int32_t max;
};

template <class Operation>
struct AddParams {
  Address output;
  Address first;
  Address second;
  int32_t count;
  Operation operation;
};

#ifdef __ARM_FEATURE_MVE

// 2.25 instructions and 3 cycles an element.
inline ptekit_status affine_add(const AddParams<AffineAdd>& params, Memory memory) {
  const AffineAdd& add = params.operation;
  auto* output = memory.at<int8_t>(params.output);
  const auto* first = memory.at<const int8_t>(params.first);
  const auto* second = memory.at<const int8_t>(params.second);
  asm volatile(
      R"(
      vdup.32     q2, %[first_factor]
      vdup.32     q3, %[min]
      vdup.32     q4, %[max]
      dlstp.32    lr, %[count]
  1:  vldrb.s32   q0, [%[first]], #4
      vmlas.s32   q0, q2, %[offset]
      vldrb.s32   q1, [%[second]], #4
      vmla.s32    q0, q1, %[second_factor]
      vshl.s32    q0, %[left_shift]
      vmax.s32    q0, q0, q3
      vmin.s32    q0, q0, q4
      vstrb.32    q0, [%[output]], #4
      letp        lr, 1b)"
      : [output] "+&l"(output), [first] "+&l"(first), [second] "+&l"(second)
      : [count] "r"(params.count), [first_factor] "r"(add.first_factor), [second_factor] "r"(add.second_factor),
        [offset] "r"(add.offset), [left_shift] "r"(-add.shift), [min] "r"(add.min), [max] "r"(add.max)
      : "lr", "memory", "q0", "q1", "q2", "q3", "q4");
  return PTEKIT_OK;
}

// requantize.h explains the rounding; all three shifts are negative.
// 4.75 instructions and 6.5 cycles an element.
inline ptekit_status add(const AddParams<QuantizedAdd>& params, Memory memory) {
  constexpr int32_t kOne = 1 << QuantizedAdd::kFractionBits;
  const QuantizedAdd& add = params.operation;
  const int32_t lanes[] = {kOne,          add.first.scale.shift, add.second.scale.shift, add.scale.shift, add.range.min,
                           add.range.max, params.count};
  auto* output = memory.at<int8_t>(params.output);
  const auto* first = memory.at<const int8_t>(params.first);
  const auto* second = memory.at<const int8_t>(params.second);
  const int32_t* next = lanes;
  asm volatile(
      R"(
      .irp vector, q2, q3, q4, q5, q6, q7
      ldr         lr, [%[next]], #4
      vdup.32     \vector, lr
      .endr
      ldr         lr, [%[next]]
      dlstp.32    lr, lr
  1:  vldrb.s32   q0, [%[first]], #4
      vmlas.s32   q0, q2, %[first_offset]
      vldrb.s32   q1, [%[second]], #4
      vqrdmulh.s32 q0, q0, %[first_multiplier]
      vqdmlah.s32 q0, q0, %[one]
      vmlas.s32   q1, q2, %[second_offset]
      vqrdmulh.s32 q1, q1, %[second_multiplier]
      vrshl.s32   q0, q0, q3
      vqdmlah.s32 q1, q1, %[one]
      vrshl.s32   q1, q1, q4
      vadd.i32    q0, q0, q1
      vqrdmulh.s32 q0, q0, %[multiplier]
      vqdmlah.s32 q0, q0, %[one]
      vrshl.s32   q0, q0, q5
      vadd.i32    q0, q0, %[zero_point]
      vmax.s32    q0, q0, q6
      vmin.s32    q0, q0, q7
      vstrb.32    q0, [%[output]], #4
      letp        lr, 1b)"
      : [output] "+&l"(output), [first] "+&l"(first), [second] "+&l"(second), [next] "+&r"(next)
      : [first_offset] "r"(-add.first.zero_point * kOne), [second_offset] "r"(-add.second.zero_point * kOne),
        [first_multiplier] "r"(add.first.scale.multiplier), [second_multiplier] "r"(add.second.scale.multiplier),
        [multiplier] "r"(add.scale.multiplier), [zero_point] "r"(add.range.zero_point), [one] "r"(1)
      : "lr", "memory", "q0", "q1", "q2", "q3", "q4", "q5", "q6", "q7");
  return PTEKIT_OK;
}

#endif

}  // namespace ptekit::device::helium
