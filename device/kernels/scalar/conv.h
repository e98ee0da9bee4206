// Int8 convolution with two products from each 32-bit multiplication.
//
// A word holds the inputs of two pixels, as low + high * 2^16. Multiplied by a weight, it holds both products, and its
// halves have room for two of them. Each such word is then added to a total that is allowed to overflow, and its high
// half alone to a second total. The second is the high pixel's sum, and what is left of the first is the low pixel's.
#pragma once

#include "kernels/patches.h"
#include "kernels/scalar/requantize.h"

namespace ptekit::device::scalar {

constexpr int32_t kTilePixels = 4;

// Two products overflow their half only if all four factors are -128. So where two such weights meet, the first is
// stored as -127, and its input is taken off the sum afterwards.
struct RaisedWeight {
  int32_t channel;
  int32_t place;  // in the patch; even
};

struct ConvParams {
  Address output;
  Address input;
  Address filters;  // per channel: a bias, then `depth` weights in words
  Address raised;   // RaisedWeights by channel, closed by one past the last channel
  Address scales;
  Address columns;  // scratch: 8 * depth bytes
  Address sums;     // scratch: kTilePixels words for each of kChannelsAtOnce, or two patches if that is more
  PatchLayout patches;
  int32_t depth;  // of a patch, rounded up to 4
  int32_t channels;
  int32_t output_step;  // from pixel to pixel
  Requantization requantization;
};

// Inputs are in the order [two steps of depth, pair of pixels, step].
struct Columns {
  int32_t* begin;
  int32_t* end;
};

#if PTEKIT_THUMB1

// 3.25 instructions per input.
PTEKIT_INLINE void pack_pair(const int8_t* low, const int8_t* high, int32_t* to, int32_t depth) {
  int32_t index = -depth;
  register int32_t first asm("r4");
  register int32_t second asm("r5");
  int32_t upper;
  asm volatile(
      R"(
    .syntax unified
1:  ldrsb %[first], [%[low], %[index]]
    ldrsb %[upper], [%[high], %[index]]
    lsls  %[upper], %[upper], #16
    adds  %[first], %[first], %[upper]
    adds  %[index], #1
    ldrsb %[second], [%[low], %[index]]
    ldrsb %[upper], [%[high], %[index]]
    lsls  %[upper], %[upper], #16
    adds  %[second], %[second], %[upper]
    stm   %[to]!, {%[first], %[second]}
    adds  %[to], #8
    adds  %[index], #1
    bne   1b)"
      : [to] "+&l"(to), [index] "+&l"(index), [first] "=&l"(first), [second] "=&l"(second), [upper] "=&l"(upper)
      : [low] "l"(low + depth), [high] "l"(high + depth)
      : "cc", "memory");
}

// 16 MACs take 37 instructions and 48 cycles on a Cortex-M0+: 2.31 and 3.0 per MAC.
PTEKIT_ASSEMBLY const int32_t* multiply_tile(const Columns& /*columns*/, const int32_t* /*filters*/, int32_t* /*sums*/,
                                             int32_t* /*sums_end*/) {
  asm(PTEKIT_THUMB1_ENTER R"(
    .macro ptekit_pair high, total
    ldm   r0!, {r4, r6}
    muls  r4, r2
    muls  r6, r3
    adds  r4, r4, r6
    add   \total, r4
    asrs  r4, r4, #16       @ the carry gives back what a negative low half borrowed
    adcs  \high, r4
    .endm

    .macro ptekit_two_weights
    sxtb  r2, r3
    asrs  r3, r3, #24
    ptekit_pair r5, r8
    ptekit_pair r7, r9
    .endm

    mov   r12, r2
    mov   lr, r3
    ldm   r0!, {r2, r3}
    mov   r11, r2
    mov   r10, r3
1:  ldm   r1!, {r5}         @ all four sums start as the bias
    movs  r7, r5
    lsls  r2, r5, #16
    adds  r2, r2, r5
    mov   r8, r2
    mov   r9, r2
    mov   r0, r11
2:  ldr   r3, [r1]
    ptekit_two_weights
    ldm   r1!, {r3}
    rev16 r3, r3
    ptekit_two_weights
    cmp   r0, r10
    bne   2b
    lsls  r2, r5, #16
    mov   r4, r8
    subs  r4, r4, r2
    lsls  r2, r7, #16
    mov   r6, r9
    subs  r6, r6, r2
    mov   r2, r12
    stm   r2!, {r4-r7}
    mov   r12, r2
    cmp   r2, lr
    bne   1b
    movs  r0, r1
    .purgem ptekit_two_weights
    .purgem ptekit_pair
  )" PTEKIT_THUMB1_RETURN);
}

#else

PTEKIT_INLINE void pack_pair(const int8_t* low, const int8_t* high, int32_t* to, int32_t depth) {
  for (const int8_t* end = low + depth; low != end; low += 2, high += 2, to += 4) {
    to[0] = low[0] + high[0] * 0x10000;
    to[1] = low[1] + high[1] * 0x10000;
  }
}

// Makes kTilePixels sums per filter, and returns the next filter.
PTEKIT_NOINLINE const int32_t* multiply_tile(const Columns& columns, const int32_t* filters, int32_t* sums,
                                             const int32_t* sums_end) {
  do {
    const uint32_t bias = *filters++;
    uint32_t highs[] = {bias, bias};
    uint32_t totals[] = {bias * 0x10001, bias * 0x10001};
    const auto add_pair = [&](int pair, const int32_t* inputs, int32_t first, int32_t second) {
      const int32_t both = inputs[2 * pair] * first + inputs[2 * pair + 1] * second;
      totals[pair] += both;
      highs[pair] += (both + 0x8000) >> 16;
    };
    const int32_t* inputs = columns.begin;
    do {
      const auto* weights = reinterpret_cast<const int8_t*>(filters++);
      add_pair(0, inputs, weights[byte_of_weight(0)], weights[byte_of_weight(1)]);
      add_pair(1, inputs, weights[byte_of_weight(0)], weights[byte_of_weight(1)]);
      add_pair(0, inputs + 4, weights[byte_of_weight(2)], weights[byte_of_weight(3)]);
      add_pair(1, inputs + 4, weights[byte_of_weight(2)], weights[byte_of_weight(3)]);
      inputs += 8;
    } while (inputs != columns.end);
    for (int pair = 0; pair < 2; ++pair) {
      *sums++ = static_cast<int32_t>(totals[pair] - (highs[pair] << 16));
      *sums++ = static_cast<int32_t>(highs[pair]);
    }
  } while (sums != sums_end);
  return filters;
}

#endif

// For the sums of the channels from `first` up to `end`. Returns the first weight that is left.
PTEKIT_NOINLINE const RaisedWeight* undo_raising(const RaisedWeight* raised, const Columns& columns, int32_t* sums,
                                                 int32_t first, int32_t end) {
  for (; raised->channel < end; ++raised) {
    int32_t* sum = sums + (raised->channel - first) * kTilePixels;
    for (int32_t pixel = 0; pixel < kTilePixels; pixel += 2) {
      const int32_t pair = columns.begin[2 * raised->place + pixel];
      const int32_t low = static_cast<int16_t>(pair);
      sum[pixel] = wrapping_add(sum[pixel], -low);
      sum[pixel + 1] = wrapping_add(sum[pixel + 1], (low - pair) >> 16);
    }
  }
  return raised;
}

inline ptekit_status conv(const ConvParams& params, Memory memory) {
  Patches patches(params.patches, memory.at<const int8_t>(params.input));
  auto* const packed = memory.at<int32_t>(params.columns);
  const Columns columns{packed, packed + 2 * params.depth};
  auto* const sums = memory.at<int32_t>(params.sums);
  auto* const buffer = reinterpret_cast<int8_t*>(sums);
  const auto* const first_filter = memory.at<const int32_t>(params.filters);
  const auto* const first_scale = memory.at<const Downscale>(params.scales);
  const auto* const first_raised = memory.at<const RaisedWeight>(params.raised);
  auto* output = memory.at<int8_t>(params.output);
  for (int32_t left = params.patches.sweep.pixels; left > 0; left -= kTilePixels) {
    const int32_t pixels = min(left, kTilePixels);
    for (int32_t pixel = 0; pixel < kTilePixels; pixel += 2) {
      const int8_t* low = pixel < pixels ? patches.next(buffer) : buffer;
      const int8_t* high = pixel + 1 < pixels ? patches.next(buffer + params.depth) : low;
      pack_pair(low, high, packed + pixel, params.depth);
    }
    const int32_t* filters = first_filter;
    const RaisedWeight* raised = first_raised;
    OutputRow row{first_scale, &params.requantization};
    for (int32_t channel = 0; channel < params.channels; channel += kChannelsAtOnce) {
      const int32_t count = min(params.channels - channel, kChannelsAtOnce);
      filters = multiply_tile(columns, filters, sums, sums + kTilePixels * count);
      if (raised->channel < channel + count) raised = undo_raising(raised, columns, sums, channel, channel + count);
      int8_t* to = output + channel;
      for (int32_t pixel = 0; pixel < pixels; ++pixel, to += params.output_step) {
        requantize_row(sums + pixel, row, to, to + count);
      }
      row.scales = bytes_after(row.scales, count * params.requantization.scale_step);
    }
    output += pixels * params.output_step;
  }
  return PTEKIT_OK;
}

}  // namespace ptekit::device::scalar
