// Arithmetic on two int8 or int16 tensors, along rows whose elements are adjacent, or in one input all the same.
// requantize.h explains the rounding. Every shift of a Rescale is negative.
#pragma once

#include "kernels/helium/quads.h"
#include "kernels/scalar/affine_add.h"
#include "kernels/scalar/quantized_binary.h"

namespace ptekit::device::helium {

constexpr int32_t kRepeatedBytes = 128;
constexpr int32_t kAffineOverread = 4;  // of each input

#ifdef __ARM_FEATURE_MVE

// The functions for a row are not inlined, since gcc 12 then fails to find their registers.
struct BinaryRow {
  uint8_t* output;
  const uint8_t* first;
  const uint8_t* second;
  int32_t count;
};

// 2.25 instructions and 2 cycles an element: each round begins the next, so that no two neighbours need the same unit.
PTEKIT_NOINLINE void combine_row(BinaryRow row, const AffineAdd& add) {
  register int32_t count asm("lr") = row.count;
  asm volatile(
      R"(
      vdup.32     q2, %[second_factor]
      vdup.32     q3, %[min]
      vdup.32     q4, %[max]
      vdup.32     q5, %[left_shift]
      dlstp.32    lr, lr
      vldrb.s32   q1, [%[second]], #4
      vmlas.s32   q1, q2, %[offset]
      vldrb.s32   q0, [%[first]], #4
  1:  vmla.s32    q1, q0, %[first_factor]
      vldrb.s32   q0, [%[first]], #4
      vshl.s32    q6, q1, q5
      vldrb.s32   q1, [%[second]], #4
      vmax.s32    q6, q6, q3
      vmlas.s32   q1, q2, %[offset]
      vmin.s32    q6, q6, q4
      vstrb.32    q6, [%[output]], #4
      letp        lr, 1b)"
      : [output] "+&l"(row.output), [first] "+&l"(row.first), [second] "+&l"(row.second), "+&r"(count)
      : [first_factor] "r"(add.first_factor), [second_factor] "r"(add.second_factor), [offset] "r"(add.offset),
        [left_shift] "r"(-add.shift), [min] "r"(add.min), [max] "r"(add.max)
      : "memory", "q0", "q1", "q2", "q3", "q4", "q5", "q6");
}

// 4.75 instructions and 7.25 cycles an element.
template <class Integer>
PTEKIT_NOINLINE void combine_row(BinaryRow row, const Addition<Integer>& add) {
  constexpr int32_t kOne = 1 << Addition<Integer>::kFractionBits;
  const int32_t lanes[] = {
      kOne,      add.first.scale.shift, add.second.scale.shift, add.scale.shift, add.range.min, add.range.max,
      row.count, add.subtracts};
  register const int32_t* next_then_count asm("lr") = lanes;
  int32_t one;
  asm volatile(
      R"(
      .irp vector, q2, q3, q4, q5, q6, q7
      ldr         %[one], [lr], #4
      vdup.32     \vector, %[one]
      .endr
      ldrd        lr, %[one], [lr]
      adds        %[one], #1
      beq         2f
    .irp combine, vadd, vsub
      dlstp.32    lr, lr
  1:)" PTEKIT_LOAD_QUAD(q0, first, type) R"(
      vmlas.s32   q0, q2, %[first_offset])" PTEKIT_LOAD_QUAD(q1, second, type) R"(
      vqrdmulh.s32 q0, q0, %[first_multiplier]
      vqdmlah.s32 q0, q0, %[one]
      vmlas.s32   q1, q2, %[second_offset]
      vqrdmulh.s32 q1, q1, %[second_multiplier]
      vrshl.s32   q0, q0, q3
      vqdmlah.s32 q1, q1, %[one]
      vrshl.s32   q1, q1, q4
      \combine\().i32 q0, q0, q1
      vqrdmulh.s32 q0, q0, %[multiplier]
      vqdmlah.s32 q0, q0, %[one]
      vrshl.s32   q0, q0, q5
      vadd.i32    q0, q0, %[zero_point]
      vmax.s32    q0, q0, q6
      vmin.s32    q0, q0, q7)" PTEKIT_STORE_QUAD(q0, output, type) R"(
      letp        lr, 1b
      b           3f
  2:  movs        %[one], #1
    .endr
  3:)"
      : [output] "+&l"(row.output), [first] "+&l"(row.first), [second] "+&l"(row.second),
        "+&r"(next_then_count), [one] "=&r"(one)
      : [first_offset] "r"(-add.first.zero_point * kOne), [second_offset] "r"(-add.second.zero_point * kOne),
        [first_multiplier] "r"(add.first.scale.multiplier), [second_multiplier] "r"(add.second.scale.multiplier),
        [multiplier] "r"(add.scale.multiplier), [zero_point] "r"(add.range.zero_point), [type] "n"(kLaneType<Integer>)
      : "cc", "memory", "q0", "q1", "q2", "q3", "q4", "q5", "q6", "q7");
}

// 3.25 instructions and 4.75 cycles an element.
template <class Integer>
PTEKIT_NOINLINE void combine_row(BinaryRow row, const QuantizedMultiply<Integer>& multiply) {
  using Lanes = int32_t __attribute__((vector_size(16)));
  const Lanes shift = Lanes{} + multiply.scale.shift;
  const Lanes min = Lanes{} + multiply.range.min;
  const Lanes max = Lanes{} + multiply.range.max;
  register int32_t count asm("lr") = row.count;
  asm volatile(
      R"(
      dlstp.32    lr, lr
  1:)" PTEKIT_LOAD_QUAD(q0, first, type) R"(
      vsub.i32    q0, q0, %[first_zero_point])" PTEKIT_LOAD_QUAD(q1, second, type) R"(
      vsub.i32    q1, q1, %[second_zero_point]
      vmul.i32    q0, q0, q1
      vqrdmulh.s32 q0, q0, %[multiplier]
      vqdmlah.s32 q0, q0, %[one]
      vrshl.s32   q0, q0, %q[shift]
      vadd.i32    q0, q0, %[zero_point]
      vmax.s32    q0, q0, %q[min]
      vmin.s32    q0, q0, %q[max])" PTEKIT_STORE_QUAD(q0, output, type) R"(
      letp        lr, 1b)"
      : [output] "+&l"(row.output), [first] "+&l"(row.first), [second] "+&l"(row.second), "+&r"(count)
      : [first_zero_point] "r"(multiply.first_zero_point), [second_zero_point] "r"(multiply.second_zero_point),
        [multiplier] "r"(multiply.scale.multiplier), [shift] "w"(shift), [zero_point] "r"(multiply.range.zero_point),
        [min] "w"(min), [max] "w"(max), [one] "r"(1), [type] "n"(kLaneType<Integer>)
      : "memory", "q0", "q1");
}

// 5 instructions for 16 bytes.
template <class Integer, bool kLarger>
PTEKIT_INLINE void pick_row(BinaryRow row) {
  asm volatile(
      R"(
      dlstp.8     lr, %[bytes]
  1:  vldrb.8     q0, [%[first]], #16
      vldrb.8     q1, [%[second]], #16
    .if %c[larger]
      vmax.s%c[bits] q0, q0, q1
    .else
      vmin.s%c[bits] q0, q0, q1
    .endif
      vstrb.8     q0, [%[output]], #16
      letp        lr, 1b)"
      : [output] "+&r"(row.output), [first] "+&r"(row.first), [second] "+&r"(row.second)
      : [bytes] "r"(row.count * sizeof(Integer)), [bits] "n"(8 * sizeof(Integer)), [larger] "n"(int{kLarger})
      : "lr", "memory", "q0", "q1");
}

template <class Integer>
PTEKIT_INLINE void combine_row(BinaryRow row, const QuantizedMinimum<Integer>& /*operation*/) {
  pick_row<Integer, false>(row);
}

template <class Integer>
PTEKIT_INLINE void combine_row(BinaryRow row, const QuantizedMaximum<Integer>& /*operation*/) {
  pick_row<Integer, true>(row);
}

template <class Operation>
ptekit_status binary(const QuantizedBinaryParams<Operation>& params, Memory memory) {
  uint8_t* at[] = {memory.at<uint8_t>(params.output), memory.at<uint8_t>(params.first),
                   memory.at<uint8_t>(params.second)};
  Rows<3> rows(params.loops, memory);
  do {
    combine_row({at[0], at[1], at[2], params.loops.row.count}, params.operation);
  } while (rows.next(at));
  return PTEKIT_OK;
}

// One input has a step of 0. Its element fills a short row, which serves each piece of the other's.
template <class Operation>
ptekit_status repeating_binary(const QuantizedBinaryParams<Operation>& params, Memory memory) {
  using Element = typename Operation::Element;
  constexpr int32_t kPiece = kRepeatedBytes / sizeof(Element);
  uint8_t* at[] = {memory.at<uint8_t>(params.output), memory.at<uint8_t>(params.first),
                   memory.at<uint8_t>(params.second)};
  const int32_t count = params.loops.row.count;
  const bool first_repeats = params.loops.row.steps[1] == 0;
  alignas(4) uint8_t repeated[kRepeatedBytes + kAffineOverread];
  Rows<3> rows(params.loops, memory);
  do {
    uint8_t* next = repeated;
    asm volatile(
        R"(
        vdup.%c[bits] q0, %[element]
        dlstp.8     lr, %[bytes]
    1:  vstrb.8     q0, [%[next]], #16
        letp        lr, 1b)"
        : [next] "+&r"(next)
        : [element] "r"(int32_t{*reinterpret_cast<const Element*>(first_repeats ? at[1] : at[2])}),
          [bytes] "r"(min(count, kPiece) * sizeof(Element)), [bits] "n"(8 * sizeof(Element))
        : "lr", "memory", "q0");
    for (int32_t left = count, done = 0; left > 0; left -= kPiece, done += kRepeatedBytes) {
      combine_row({at[0] + done, first_repeats ? repeated : at[1] + done, first_repeats ? at[2] + done : repeated,
                   min(left, kPiece)},
                  params.operation);
    }
  } while (rows.next(at));
  return PTEKIT_OK;
}

#endif

}  // namespace ptekit::device::helium
