// Turns a row of sums into int8 outputs.
#pragma once

#include "kernels/bytes.h"
#include "kernels/downscale.h"
#include "kernels/scalar/thumb1.h"

namespace ptekit::device::scalar {

// A kernel makes the sums of at most this many channels before it requantises them.
constexpr int32_t kChannelsAtOnce = 32;

struct Requantization {
  int32_t sum_step;    // in bytes
  int32_t scale_step;  // in bytes, and 0 where all channels have one scale
  int32_t cutoff;      // sums below it give `min`, which spares half the work after a ReLU
  int32_t min;
  int32_t max;
  int32_t zero_point;
};

struct OutputRow {
  const Downscale* scales;
  const Requantization* how;
};

#if PTEKIT_THUMB1

// The 64-bit product is put together from four of 16 bits. Half of `less_one` is split into signed halves, so that the
// middle terms cannot overflow. An output takes 41 instructions, or 9 below the cutoff.
PTEKIT_ASSEMBLY void requantize_row(const int32_t* /*sums*/, const OutputRow& /*row*/, int8_t* /*output*/,
                                    int8_t* /*end*/) {
  asm(PTEKIT_THUMB1_ENTER R"(
    mov   r10, r3
    ldm   r1, {r1, r3}
    ldm   r3!, {r4-r6}
    mov   r8, r4            @ sum_step
    mov   r9, r5            @ scale_step
    mov   r11, r6           @ cutoff
    ldm   r3!, {r4-r6}
    mov   r12, r4           @ min
    mov   lr, r5            @ max
    push  {r6}              @ zero_point
1:  ldr   r3, [r0]
    cmp   r3, r11
    blt   3f
    ldr   r4, [r1]
    asrs  r4, r4, #1
    sxth  r5, r4            @ the multiplier's low half
    subs  r4, r4, r5
    asrs  r4, r4, #16       @ and its high half
    uxth  r6, r3
    muls  r6, r5
    asrs  r6, r6, #16
    uxth  r7, r3
    muls  r7, r4
    adds  r6, r6, r7
    asrs  r7, r3, #16
    muls  r5, r7
    adds  r6, r6, r5        @ the middle terms
    muls  r7, r4
    asrs  r6, r6, #15       @ the carry rounds
    adcs  r6, r7
    adds  r6, r6, r7
    adds  r6, r6, r3
    asrs  r3, r3, #31
    adds  r6, r6, r3
    ldr   r4, [r1, #4]
    ldr   r5, [sp]
    asrs  r6, r4
    adcs  r6, r5
    cmp   r6, r12
    blt   3f
    cmp   r6, lr
    ble   4f
    mov   r6, lr
    b     4f
3:  mov   r6, r12
4:  strb  r6, [r2]
    add   r0, r8
    add   r1, r9
    adds  r2, #1
    cmp   r2, r10
    bne   1b
    add   sp, #4
  )" PTEKIT_THUMB1_RETURN);
}

#else

PTEKIT_NOINLINE void requantize_row(const int32_t* sums, const OutputRow& row, int8_t* output, const int8_t* end) {
  const Requantization how = *row.how;
  const Downscale* scale = row.scales;
  do {
    const int32_t value = *sums < how.cutoff ? how.min : downscale(*sums, *scale) + how.zero_point;
    *output++ = static_cast<int8_t>(clamp(value, how.min, how.max));
    sums = bytes_after(sums, how.sum_step);
    scale = bytes_after(scale, how.scale_step);
  } while (output != end);
}

#endif

}  // namespace ptekit::device::scalar
