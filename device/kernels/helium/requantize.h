// Turns 32-bit sums into int8 outputs: the second half of Helium's convolution, depthwise and linear kernels.
//
// Their first half leaves sums in planes of [pixel][4], a quad of channels each. Two quads make an octet, which is
// cheaper to narrow and to store. The first quad of an octet holds its even channels and the second its odd ones,
// because that is how narrowing instructions interleave their results.
//
// VQRDMULH is multiply_q31(). VRSHL rounds halves up, not away from zero, so a negative value first loses 1: VQDMLAH
// with a factor of 1 adds value / 2^31, rounded down. That holds for right shifts only. A layer with a scale of
// one half or more, which is rare, has no octets and takes a longer way.
#pragma once

#include "kernels/fixed_point.h"

namespace ptekit::device::helium {

struct QuadScales {
  int32_t bias[4];  // with the input's zero point folded in
  int32_t multiplier[4];
  int8_t shift[4];
};

enum class Clamping : int32_t {
  Rectify,   // the zero point is -128 and the range is all of int8, so the rounding of negative values cannot show
  Saturate,  // the range is all of int8
  Narrow,    // any range
};

struct OutputStage {
  OutputRange range;
  Clamping clamping;
  int32_t octet_channels;  // how many come before the single quads
  int32_t shifts_left;     // whether any shift is not negative
};

#ifdef __ARM_FEATURE_MVE

#define PTEKIT_ALL_VECTORS "q0", "q1", "q2", "q3", "q4", "q5", "q6", "q7"

// Per 8 outputs, Rectify takes 15 instructions and 22 cycles, Saturate 17 and 24, Narrow 20 and 28.
template <Clamping kClamping>
PTEKIT_INLINE void store_octets_as(int8_t* output, int32_t step, int32_t pixels, const int32_t* even,
                                   const int32_t* odd, const QuadScales* scales, const OutputRange& range) {
  constexpr bool kSigned = kClamping != Clamping::Rectify;
  constexpr bool kNarrow = kClamping == Clamping::Narrow;
  asm volatile(
      R"(
      vldrw.32    q2, [%[scales]]
      vldrw.32    q3, [%[scales], #16]
      vldrb.s32   q4, [%[scales], #32]
      vldrw.32    q5, [%[scales], #36]
      vldrw.32    q6, [%[scales], #52]
      vldrb.s32   q7, [%[scales], #68]
      dls         lr, %[pixels]
  1:  vldrw.32    q0, [%[even]], #16
      vadd.i32    q0, q0, q2
      vldrw.32    q1, [%[odd]], #16
      vqrdmulh.s32 q0, q0, q3
      vadd.i32    q1, q1, q5
    .if %c[is_signed]
      vqdmlah.s32 q0, q0, %[one]
    .endif
      vqrdmulh.s32 q1, q1, q6
      vrshl.s32   q0, q0, q4
    .if %c[is_signed]
      vqdmlah.s32 q1, q1, %[one]
    .endif
      vqmovnb.s32 q0, q0
      vrshl.s32   q1, q1, q7
      vqmovnt.s32 q0, q1
      vqadd.s16   q0, q0, %[zero_point]
    .if %c[is_narrow]
      vdup.16     q1, %[min]
      vmax.s16    q0, q0, q1
      vdup.16     q1, %[max]
      vmin.s16    q0, q0, q1
    .else
      vqmovnb.s16 q0, q0
    .endif
      vstrb.16    q0, [%[output]]
      add         %[output], %[step]
      le          lr, 1b)"
      : [output] "+&l"(output), [even] "+&r"(even), [odd] "+&r"(odd)
      : [step] "r"(step), [pixels] "r"(pixels), [scales] "l"(scales), [zero_point] "r"(range.zero_point),
        [one] "r"(kSigned ? 1 : step), [min] "r"(kNarrow ? range.min : step), [max] "r"(kNarrow ? range.max : step),
        [is_signed] "n"(int{kSigned}), [is_narrow] "n"(int{kNarrow})
      : "lr", "memory", PTEKIT_ALL_VECTORS);
}

// Writes 8 channels of each pixel, `step` bytes apart. `scales` is a pair.
PTEKIT_INLINE void store_octets(int8_t* output, int32_t step, int32_t pixels, const int32_t* even, const int32_t* odd,
                                const QuadScales* scales, const OutputStage& stage) {
  if (stage.clamping == Clamping::Rectify) {
    store_octets_as<Clamping::Rectify>(output, step, pixels, even, odd, scales, stage.range);
  } else if (stage.clamping == Clamping::Saturate) {
    store_octets_as<Clamping::Saturate>(output, step, pixels, even, odd, scales, stage.range);
  } else {
    store_octets_as<Clamping::Narrow>(output, step, pixels, even, odd, scales, stage.range);
  }
}

// For what octets leave over: writes the first `channels` of a quad, 4 at most. 12 instructions and 16 cycles a pixel.
template <bool kShiftsLeft>
PTEKIT_INLINE void store_quads_as(int8_t* output, int32_t step, int32_t pixels, const int32_t* sums,
                                  const QuadScales* scales, const OutputRange& range, int32_t channels) {
  asm volatile(
      R"(
      vldrw.32    q2, [%[scales]]
      vdup.32     q5, %[min]
      vldrw.32    q3, [%[scales], #16]
      vdup.32     q1, %[max]
      vldrb.s32   q4, [%[scales], #32]
    .if %c[shifts_left]
      vmov.i32    q0, #0
      vmax.s32    q6, q4, q0
      vmin.s32    q4, q4, q0
    .endif
      vctp.32     %[channels]
      dls         lr, %[pixels]
  1:  vldrw.32    q0, [%[sums]], #16
      vadd.i32    q0, q0, q2
    .if %c[shifts_left]
      vshl.s32    q0, q0, q6
      vqrdmulh.s32 q0, q0, q3
      vand        q7, q0, q4                      @ negative where both the value and its shift are
      vqdmlah.s32 q0, q7, %[one]
    .else
      vqrdmulh.s32 q0, q0, q3
      vqdmlah.s32 q0, q0, %[one]
    .endif
      vrshl.s32   q0, q0, q4
      vadd.i32    q0, q0, %[zero_point]
      vmax.s32    q0, q0, q5
      vmin.s32    q0, q0, q1
      vpst
      vstrbt.32   q0, [%[output]]
      add         %[output], %[step]
      le          lr, 1b)"
      : [output] "+&l"(output), [sums] "+&r"(sums)
      : [step] "r"(step), [pixels] "r"(pixels), [scales] "l"(scales), [zero_point] "r"(range.zero_point), [one] "r"(1),
        [min] "r"(range.min), [max] "r"(range.max), [channels] "r"(channels), [shifts_left] "n"(int{kShiftsLeft})
      : "lr", "memory", PTEKIT_ALL_VECTORS);
}

PTEKIT_NOINLINE void store_quads(int8_t* output, int32_t step, int32_t pixels, const int32_t* sums,
                                 const QuadScales* scales, const OutputStage& stage, int32_t channels) {
  if (stage.shifts_left != 0) {
    store_quads_as<true>(output, step, pixels, sums, scales, stage.range, channels);
  } else {
    store_quads_as<false>(output, step, pixels, sums, scales, stage.range, channels);
  }
}

#endif

}  // namespace ptekit::device::helium
