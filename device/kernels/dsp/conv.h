// Int8 convolution as a matrix product, in tiles of three pixels by two channels, the most that the registers hold.
//
// The patches of a block of tiles become factors (see factors.h) once for all channels. Two filters then go past all
// the block's tiles, so that slow flash is read once for each block.
#pragma once

#include "kernels/dsp/factors.h"
#include "kernels/dsp/quick_scale.h"
#include "kernels/patches.h"

namespace ptekit::device::dsp {

constexpr int32_t kTilePixels = 3;

// In scratch, a tile is what its pixels' sums start from, six factors for each word of a patch, and this. It leads the
// assembly, which knows the offsets, from one tile and pair of filters to the next.
struct TileEnd {
  int32_t mark;  // in the place of a factor, and above any: 0x10000 if the output is rectified, else more
  int32_t zero_and_half;
  uint32_t scales;
  uint32_t output;
  int32_t pixel_step;
  int32_t scale_step;
  uint32_t last_pair;  // where it is in the first pixel's output; one byte earlier for a channel on its own
  int32_t rewind;      // to the same filters; 0 in the block's last tile
  int32_t entry;       // into the unrolled loop
  uint32_t next;
};

PTEKIT_INLINE constexpr int32_t tile_bytes(int32_t words) {
  return 4 * kTilePixels * (1 + 2 * words) + sizeof(TileEnd);
}
PTEKIT_INLINE constexpr int32_t filter_pair_bytes(int32_t words) { return 8 * (words + 1); }

struct ConvParams {
  Address output;  // with room for whole tiles
  Address input;
  Address filters;  // per two channels: a word of each one's weights in turn, then twice their biases
  Address scales;   // QuickScales, in pairs
  Address scratch;  // the tiles of a block, then a patch or the staged filters
  PatchLayout patches;
  int32_t rows;  // a patch is read as this many rows
  int32_t row_words;
  int32_t channels;
  int32_t output_step;  // from pixel to pixel
  int32_t scale_step;   // in bytes, and 0 where all channels have one scale
  int32_t block_tiles;
  int32_t staged_pairs;  // of filters, which are first copied to scratch; 0 where a cache holds them
  QuickOutput quick;
};

#if defined(__ARM_FEATURE_DSP)

// Returns the next filters. 24 MACs take 24 cycles on a Cortex-M4, where a load is one cycle if another follows it.
// r0 is three words before the factors of a step, and r1 at its weights.
// A core that issues two instructions at once wants each load beside a multiplication instead. Tiles of two pixels lie
// as those of three do.
template <bool kInterleaves, int kPixels = kTilePixels>
PTEKIT_ASSEMBLY const int8_t* multiply_tiles(const int8_t* /*tile*/, const int8_t* /*filters*/, int32_t /*entry*/) {
  asm(R"(
    .macro ptekit_third instruction:vararg
    .if %c[pixels] == 3
    \instruction
    .endif
    .endm

    .macro ptekit_load_second offset    @ with the third's short load or without, what follows starts at a word
    .if %c[pixels] == 3
    ldr    r5, [r0, #\offset]
    .else
    ldr.w  r5, [r0, #\offset]
    .endif
    .endm

    .macro ptekit_requantize_tile is_signed, offset, first, second, third
    .if %c[pixels] == 3
    ptekit_requantize \offset, \is_signed, \first, \second, \third
    .else
    ptekit_requantize \offset, \is_signed, \first, \second
    .endif
    .endm

    .macro ptekit_load opens=0
    .if \opens || !%c[interleaves]
    ldr    r4, [r0, #12]
    ptekit_load_second 16
    ldr    r3, [r1, #4]
    .endif
    ptekit_third ldr r6, [r0, #20]
    .if \opens || !%c[interleaves]
    ldr    r2, [r1], #8
    .endif
    .endm

    .macro ptekit_multiply first=r7, second=r12, third=lr, opens=0
    smlad  r7, r3, r4, \first
    .if %c[interleaves] && !\opens
    ldr    r2, [r1], #8
    .endif
    smlad  r12, r3, r5, \second
    ptekit_third smlad lr, r3, r6, \third
    .if %c[interleaves]
    uxtb16 r3, r3
    smlad  r8, r2, r4, r8
    ldr    r4, [r0, #24]!
    smlad  r10, r2, r5, r10
    ldr    r5, [r0, #4]
    smlad  r11, r2, r6, r11
    ldr    r6, [r0, #8]
    smlad  r7, r3, r4, r7
    uxtb16 r2, r2
    smlad  r12, r3, r5, r12
    smlad  lr, r3, r6, lr
    ldr    r3, [r1, #4]
    smlad  r8, r2, r4, r8
    ldr    r4, [r0, #12]
    smlad  r10, r2, r5, r10
    ldr    r5, [r0, #16]
    smlad  r11, r2, r6, r11
    .else
    smlad  r8, r2, r4, r8
    smlad  r10, r2, r5, r10
    ptekit_third smlad r11, r2, r6, r11
    uxtb16 r3, r3
    uxtb16 r2, r2
    ptekit_load_second 28
    ptekit_third ldr r6, [r0, #32]
    ldr    r4, [r0, #24]!
    smlad  r12, r3, r5, r12
    ptekit_third smlad lr, r3, r6, lr
    smlad  r7, r3, r4, r7
    smlad  r8, r2, r4, r8
    smlad  r10, r2, r5, r10
    ptekit_third smlad r11, r2, r6, r11
    .endif
    .endm

    .macro ptekit_requantize offset, is_signed, sums:vararg
    ldrd   r2, r3, [r6, #\offset]
    lsl    r4, r5, r3
    .irp sum, \sums
    .if \is_signed
    add    r5, r4, \sum, asr #31
    smmlar \sum, \sum, r2, r5
    .else
    smmlar \sum, \sum, r2, r4
    .endif
    .endr
    .irp sum, \sums
    asr    \sum, \sum, r3
    .endr
    .irp sum, \sums
    ssat   \sum, #8, \sum, asr #1
    .endr
    .endm

    .macro ptekit_store_second
    strb.w r7, [r2, #1]
    strb   r12, [r4, #1]
    ptekit_third strb lr, [r5, #1]
    .endm

    push   {r4-r8, r10, r11, lr}
    mov    r3, r2
    b      8f
    .balign 4
1:  ptekit_multiply
2:  ptekit_load
    ptekit_multiply
3:  ptekit_load
    ptekit_multiply
4:  ptekit_load
    ptekit_multiply
5:  ptekit_load                     @ at the end of a tile, the start of its TileEnd and the biases
    cmp.w  r4, #0x10000
    blt.w  1b
    .if %c[interleaves]
    ldr    r2, [r1], #8
    .endif
    .if %c[pixels] == 2
    ldr.w  r6, [r0, #20]
    .endif
    add    r8, r2, r8, asr #7
    add    r10, r2, r10, asr #7
    ptekit_third add r11, r2, r11, asr #7
    add    r7, r3, r7, asr #7
    add    r12, r3, r12, asr #7
    ptekit_third add lr, r3, lr, asr #7
    bne.w  10f
    ptekit_requantize_tile 0, 0, r8, r10, r11
    ptekit_requantize_tile 0, 8, r7, r12, lr
6:  ldr    r2, [r0, #24]            @ output
    ldr    r3, [r0, #28]            @ pixel_step
    ldr    r4, [r0, #32]            @ scale_step
    ldr    r5, [r0, #36]            @ last_pair
    add    r6, r4
    cmp    r2, r5
    add.w  r4, r2, r3
    ptekit_third add.w r5, r2, r3, lsl #1
    strb   r8, [r2]
    strb   r10, [r4]
    ptekit_third strb r11, [r5]
    bhs.w  11f
    ptekit_store_second
7:  adds   r2, #2
    ldr    r4, [r0, #40]            @ rewind
    ldr    r3, [r0, #44]            @ entry
    str    r6, [r0, #20]
    str    r2, [r0, #24]
    sub.w  r1, r1, r4
    ldr    r0, [r0, #48]            @ next
    .balign 4
8:  cmp.w  r3, #1
    ldr.w  r8, [r0]
    ldr.w  r10, [r0, #4]
    ptekit_third ldr.w r11, [r0, #8]
    ptekit_load 1
    ptekit_multiply r8, r10, r11, 1
    blo.w  2b
    beq.w  4b
    bgt.w  3b
    b.w    5b
10: ptekit_requantize_tile 1, 0, r8, r10, r11
    ldr.w  r5, [r0, #16]
    ptekit_requantize_tile 1, 8, r7, r12, lr
    b      6b
11: bne    12f
    ptekit_store_second
12: ldr    r3, [r0, #40]
    cmp    r3, #0
    bne    7b
    adds   r2, #2
    strd   r6, r2, [r0, #20]
    mov    r0, r1
    pop    {r4-r8, r10, r11, pc}
    .purgem ptekit_store_second
    .purgem ptekit_requantize
    .purgem ptekit_multiply
    .purgem ptekit_load
    .purgem ptekit_requantize_tile
    .purgem ptekit_load_second
    .purgem ptekit_third
  )"
      :
      : [interleaves] "n"(int{kInterleaves}), [pixels] "n"(kPixels));
}

// A last tile may lack some pixels, whose outputs are then of no use.
PTEKIT_NOINLINE void fill_tile(Patches<>& patches, const ConvParams& params, int32_t* tile, int32_t pixels,
                               int8_t* buffer) {
  const int32_t* const end = tile + pixels;
  const int32_t words = params.row_words;
  const int32_t rows = params.rows;
  do {
    PatchRows patch = patches.next_rows(buffer);
    auto* factors = reinterpret_cast<uint32_t*>(tile + kTilePixels);
    int32_t start = 0;
    if (rows == 1) {
      make_factors<kTilePixels>(patches.joined(patch, buffer), words, factors, start);
    } else {
      for (int32_t left = rows; left != 0; --left, patch.first += patch.step) {
        make_factors<kTilePixels>(patch.first, words, factors, start);
      }
    }
    *tile = start;
  } while (++tile != end);
}

// The last two pixels may be a block of their own, for layers so small that a wasted third counts.
template <bool kInterleaves, bool kEndsWithPair = false>
PTEKIT_INLINE ptekit_status run_conv(const ConvParams& params, Memory memory) {
  Patches<> patches(params.patches, memory.at<const int8_t>(params.input));
  const int32_t words = params.rows * params.row_words;
  const int32_t pair_bytes = filter_pair_bytes(words);
  const auto entry = static_cast<int8_t>(0x0201ff00 >> 8 * (words & 3));
  auto* const tiles = memory.at<int8_t>(params.scratch);
  const int32_t step = tile_bytes(words);
  int8_t* const buffer = tiles + params.block_tiles * step;
  const auto end_before = [](int8_t* next) { return reinterpret_cast<TileEnd*>(next) - 1; };
  for (int8_t* next = tiles + step; next <= buffer; next += step) {
    TileEnd& end = *end_before(next);
    end.mark = 0x10001 - params.quick.is_rectified;
    end.zero_and_half = params.quick.zero_and_half;
    end.pixel_step = params.output_step;
    end.scale_step = params.scale_step;
    end.rewind = pair_bytes;
    end.entry = entry;
    end.next = reinterpret_cast<uintptr_t>(next);
  }
  const auto scales = reinterpret_cast<uintptr_t>(memory.at<const QuickScale>(params.scales));
  const auto* const filters = memory.at<const int8_t>(params.filters);
  auto output = reinterpret_cast<uintptr_t>(memory.at<int8_t>(params.output));
  for (int32_t left = params.patches.sweep.pixels; left > 0;) {
    int8_t* last = tiles;
    do {
      fill_tile(patches, params, reinterpret_cast<int32_t*>(last), min(left, kTilePixels), buffer);
      last += step;
      end_before(last)->scales = scales;
      end_before(last)->output = output;
      end_before(last)->last_pair = output + params.channels - 2;
      output += kTilePixels * params.output_step;
      left -= kTilePixels;
    } while (left > (kEndsWithPair ? 2 : 0) && last != buffer);
    const auto multiply = [&](const int8_t* pairs) __attribute__((always_inline)) {
      if constexpr (kEndsWithPair) {
        if (left < 0) return multiply_tiles<false, 2>(tiles, pairs, entry);
      }
      return multiply_tiles<kInterleaves>(tiles, pairs, entry);
    };
    end_before(last)->rewind = 0;
    end_before(last)->next = reinterpret_cast<uintptr_t>(tiles);
    if (params.staged_pairs == 0) {
      multiply(filters);
      continue;
    }
    const int8_t* from = filters;
    for (int32_t channels = params.channels; channels > 0; channels -= 2 * params.staged_pairs) {
      const int32_t count = min(channels, 2 * params.staged_pairs);
      const int32_t bytes = ((count + 1) >> 1) * pair_bytes;
      copy_loosely(buffer, from, bytes);
      from += bytes;
      for (int8_t* next = last; next != tiles; next -= step) {
        end_before(next)->last_pair = end_before(next)->output + count - 2;
      }
      multiply(buffer);
    }
  }
  return PTEKIT_OK;
}

inline ptekit_status conv(const ConvParams& params, Memory memory) { return run_conv<false>(params, memory); }
inline ptekit_status short_conv(const ConvParams& params, Memory memory) {
  return run_conv<false, true>(params, memory);
}
inline ptekit_status dual_issue_conv(const ConvParams& params, Memory memory) { return run_conv<true>(params, memory); }

#endif

}  // namespace ptekit::device::dsp
