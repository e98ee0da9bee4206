// Between float32 and int8. Helium flushes subnormal numbers to zero, so the host keeps scales where that cannot show.
#pragma once

#include "kernels/scalar/quantize.h"

namespace ptekit::device::helium {

#if defined(__ARM_FEATURE_MVE) && (__ARM_FEATURE_MVE & 2)

// VCVTN rounds halves to even, saturates, and turns NaN into 0. Where the range is all of int8, narrowing does the
// clamping, at 1.5 instructions and 2.5 cycles an element. The rest takes 2 and 3.
inline ptekit_status quantize(const QuantizeParams& params, Memory memory) {
  auto* output = memory.at<int8_t>(params.output);
  const auto* input = memory.at<const float>(params.input);
  const int32_t octets = params.range.max - params.range.min == UINT8_MAX ? params.count >> 3 : 0;
  asm volatile(
      R"(
      wls         lr, %[octets], 2f
  1:  vld20.32    {q0, q1}, [%[input]]
      vld21.32    {q0, q1}, [%[input]]!
      vmul.f32    q0, q0, %[inverse_scale]
      vcvtn.s32.f32 q0, q0
      vqmovnb.s32 q0, q0
      vmul.f32    q1, q1, %[inverse_scale]
      vcvtn.s32.f32 q1, q1
      vqmovnt.s32 q0, q1
      vqadd.s16   q0, q0, %[zero_point]
      vqmovnb.s16 q0, q0
      vstrb.16    q0, [%[output]], #8
      le          lr, 1b
  2:)"
      : [output] "+&l"(output), [input] "+&r"(input)
      : [octets] "r"(octets), [inverse_scale] "r"(params.inverse_scale), [zero_point] "r"(params.range.zero_point)
      : "lr", "memory", "q0", "q1");
  asm volatile(
      R"(
      vdup.32     q1, %[min]
      vdup.32     q2, %[max]
      wlstp.32    lr, %[count], 2f
  1:  vldrw.32    q0, [%[input]], #16
      vmul.f32    q0, q0, %[inverse_scale]
      vcvtn.s32.f32 q0, q0
      vqadd.s32   q0, q0, %[zero_point]
      vmax.s32    q0, q0, q1
      vmin.s32    q0, q0, q2
      vstrb.32    q0, [%[output]], #4
      letp        lr, 1b
  2:)"
      : [output] "+&l"(output), [input] "+&r"(input)
      : [count] "r"(params.count - 8 * octets), [inverse_scale] "r"(params.inverse_scale),
        [zero_point] "r"(params.range.zero_point), [min] "r"(params.range.min), [max] "r"(params.range.max)
      : "lr", "memory", "q0", "q1", "q2");
  return PTEKIT_OK;
}

// 1.5 instructions and 1.75 cycles an element.
inline ptekit_status dequantize(const DequantizeParams& params, Memory memory) {
  auto* output = memory.at<float>(params.output);
  const auto* input = memory.at<const int8_t>(params.input);
  asm volatile(
      R"(
      dlstp.32    lr, %[count]
  1:  vldrb.s32   q0, [%[input]], #4
      vsub.i32    q0, q0, %[zero_point]
      vcvt.f32.s32 q0, q0
      vmul.f32    q0, q0, %[scale]
      vstrw.32    q0, [%[output]], #16
      letp        lr, 1b)"
      : [output] "+&r"(output), [input] "+&l"(input)
      : [count] "r"(params.count), [scale] "r"(params.scale), [zero_point] "r"(params.zero_point)
      : "lr", "memory", "q0");
  return PTEKIT_OK;
}

#endif

}  // namespace ptekit::device::helium
