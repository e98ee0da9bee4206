// Int8 pooling, across channels. Both kernels load whole vectors, up to 15 bytes past a pixel.
#pragma once

#include "kernels/scalar/pool.h"

namespace ptekit::device::helium {

constexpr int32_t kMaxAveragedColumns = 256;  // a row's sum fits 16 bits
constexpr int32_t kMaxAveragedArea = 2048;    // a reciprocal of 31 bits divides exactly

#ifdef __ARM_FEATURE_MVE

// A tap of 16 channels takes 4 instructions and 4 cycles.
inline ptekit_status max_pool(const PoolParams& params, Memory memory) {
  const int32_t channels = params.channels;
  for_each_pool_area(params, memory, [&](const PoolArea& area, int8_t* output) {
    const int32_t row_gap = (params.window.columns.input - area.columns) * channels;
    for (int32_t channel = 0; channel < channels; channel += 16) {
      const int8_t* tap = area.first + channel;
      int32_t rows = area.rows;
      asm volatile(
          R"(
          vdup.8      q0, %[min]
      1:  dls         lr, %[columns]
      2:  vldrb.8     q1, [%[tap]]
          add         %[tap], %[channels]
          vmax.s8     q0, q0, q1
          le          lr, 2b
          add         %[tap], %[row_gap]
          subs        %[rows], #1
          bne         1b
          vdup.8      q1, %[max]
          vmin.s8     q0, q0, q1
          vctp.8      %[left]
          vpst
          vstrbt.8    q0, [%[output]])"
          : [tap] "+&r"(tap), [rows] "+&r"(rows)
          : [columns] "r"(area.columns), [channels] "r"(channels), [row_gap] "r"(row_gap), [min] "r"(params.min),
            [max] "r"(params.max), [left] "r"(channels - channel), [output] "r"(output + channel)
          : "lr", "cc", "memory", "q0", "q1");
    }
  });
  return PTEKIT_OK;
}

// A tap of 8 channels takes 4 instructions and 4 cycles. The reciprocal is a little too large, which carries halves
// away from zero.
inline ptekit_status average_pool(const PoolParams& params, Memory memory) {
  const int32_t channels = params.channels;
  for_each_pool_area(params, memory, [&](const PoolArea& area, int8_t* output) {
    const int32_t row_gap = (params.window.columns.input - area.columns) * channels;
    const uint32_t reciprocal = min<uint32_t>(0x80000000U / (area.rows * area.columns) + 1, INT32_MAX);
    for (int32_t channel = 0; channel < channels; channel += 8) {
      const int8_t* tap = area.first + channel;
      int32_t rows = area.rows;
      asm volatile(
          R"(
          vmov.i32    q2, #0                      @ even channels
          vmov.i32    q3, #0                      @ odd channels
      1:  vmov.i32    q0, #0
          dls         lr, %[columns]
      2:  vldrb.s16   q1, [%[tap]]
          add         %[tap], %[channels]
          vadd.i16    q0, q0, q1
          le          lr, 2b
          vmovlb.s16  q1, q0
          vadd.i32    q2, q2, q1
          vmovlt.s16  q1, q0
          vadd.i32    q3, q3, q1
          add         %[tap], %[row_gap]
          subs        %[rows], #1
          bne         1b
          vqrdmulh.s32 q2, q2, %[reciprocal]
          vdup.16     q0, %[min]
          vqrdmulh.s32 q3, q3, %[reciprocal]
          vdup.16     q1, %[max]
          vmovnt.i32  q2, q3
          vmax.s16    q2, q2, q0
          vmin.s16    q2, q2, q1
          vctp.16     %[left]
          vpst
          vstrbt.16   q2, [%[output]])"
          : [tap] "+&l"(tap), [rows] "+&r"(rows)
          : [columns] "r"(area.columns), [channels] "r"(channels), [row_gap] "r"(row_gap), [min] "r"(params.min),
            [max] "r"(params.max), [left] "r"(channels - channel), [output] "l"(output + channel),
            [reciprocal] "r"(reciprocal)
          : "lr", "cc", "memory", "q0", "q1", "q2", "q3");
    }
  });
  return PTEKIT_OK;
}

#endif

}  // namespace ptekit::device::helium
