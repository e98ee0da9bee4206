// Convolution as im2col and a product with the filters, in tiles of three pixels, for kernels/dsp/conv.h.
#include <algorithm>

#include "backend/dsp/output.h"
#include "backend/dsp/packing.h"
#include "backend/generic/int8/depthwise.h"
#include "backend/generic/int8/sums.h"
#include "backend/generic/int8/sweep.h"
#include "backend/pixels.h"
#include "kernels/dsp/conv.h"

namespace ptekit::dsp {
namespace {

using namespace device::dsp;

bool has_short_sums(const QuantizedConvolution& layer) {
  constexpr int64_t kAlwaysShort = 256;
  const int64_t depth = layer.filter_size();
  for (int64_t group = 0; group < layer.groups && depth > kAlwaysShort; ++group) {
    const std::vector<int8_t> weights = patch_weights(layer, group);
    for (int64_t first = 0; first < std::ssize(weights); first += depth) {
      ir::Interval sums;
      for (int64_t place = 0; place < depth; ++place) {
        const int64_t offset = place % 2 == 0 ? kEvenInputOffset : 0;
        sums = sums.plus_products({&weights[first + place], 1}, ir::Interval::of_bits(8).plus(-offset));
      }
      if (!sums.fits_bits(24)) return false;
    }
  }
  return true;
}

Bytes paired_filters(const Gemm& gemm) {
  const WeightAt weight = [&](int64_t channel, int64_t place) { return gemm.weight(channel, place); };
  Bytes filters;
  for (int64_t first = 0; first < gemm.channels(); first += 2) {
    for (int64_t place = 0; place < gemm.depth; place += 4) {
      for (const int64_t channel : {first, first + 1}) append_weight_word(filters, weight, channel, place);
    }
    for (const int64_t channel : {first, first + 1}) {
      const int32_t bias = bias_for_factors(of_channel(gemm.constants.biases, channel), weight, channel, gemm.depth);
      append_value(filters, device::wrapping_shift_left(bias, 1));
    }
  }
  return filters;
}

struct TileBlock {
  int64_t tiles = 1;
  int64_t staged_pairs = 0;
};

struct TiledProduct {
  static constexpr Rate kStep{"step of dsp::conv", 234, 141};
  static constexpr Rate kBlock{"call of dsp::multiply_tiles", 51, 47};
  static constexpr Rate kPixel{"pixel of dsp::conv", 52, 34};
  static constexpr Rate kRow{"row of a patch that dsp::conv widens", 16.4, 10.9};
  static constexpr Rate kWord{"word of a patch that dsp::conv widens", 8.19, 7.43};
  static constexpr Rate kTile{"two channels of a tile of dsp::conv", 79, 72};
  static constexpr Rate kTileWord{"word of their weights", 24.5, 23.1};
  static constexpr Rate kStagedByte{"byte of filters that dsp::conv stages", 1.3};

  static constexpr double kDualIssueShare = 0.75;  // of that, beside kernels that gain less from two slots
  static constexpr double kPairSaving = 0.27;      // of a tile

  static int64_t words_of(const QuantizedConvolution& layer) { return divide_up(layer.filter_size(), 4); }

  static int64_t scratch_bytes(const QuantizedConvolution& layer, TileBlock block) {
    const int32_t words = narrow(words_of(layer));
    const int64_t staged =
        block.staged_pairs == 0 ? 0 : block.staged_pairs * filter_pair_bytes(words) + device::kLooseBytes;
    return block.tiles * tile_bytes(words) + std::max(im2col_bytes(layer, 1), staged);
  }

  // Only a cascade has so few pixels often enough to repay the code.
  static bool ends_with_pair(const QuantizedConvolution& layer, const KernelContext& context) {
    constexpr int64_t kFewPixels = 16;
    const int64_t pixels = output_pixels(layer.window);
    return context.precedent != nullptr && !context.features.dual_issue && pixels < kFewPixels &&
           pixels % kTilePixels == 2;
  }

  static Output output_of(const QuantizedConvolution& layer, const KernelContext& context) {
    const int64_t pixels = output_pixels(layer.window);
    return {layer.range.min, layer.range.max,
            ends_with_pair(layer, context) ? 0 : round_up(pixels, kTilePixels) - pixels};
  }

  static Kernel short_kernel() { return dsp_kernel("conv.h", "short_conv"); }

  static std::vector<Kernel> kernels(const Features& features) {
    return {conv_kernel(features), clamp_kernel(), short_kernel()};
  }

  static bool accepts(const QuantizedConvolution& layer, const KernelContext& context) {
    return context.tuning.goal != Goal::Size && layer.macs() != 0 && !is_depthwise(layer) &&
           (output_pixels(layer.window) >= kTilePixels || context.precedent != nullptr) &&
           pixel_steps(context.output).is_uniform && output_of(layer, context).fits(context) &&
           words_of(layer) / rows_read_in_place(layer) <= kMostWordsAtOnce && has_quick_scales(layer) &&
           has_short_sums(layer);
  }

  // The part of one group's cost that depends on the block.
  static Estimate estimate_blocks(const QuantizedConvolution& layer, const Tuning& tuning, TileBlock block) {
    const int64_t tiles = divide_up(output_pixels(layer.window), kTilePixels);
    const int64_t blocks = divide_up(tiles, block.tiles);
    const int64_t pairs = divide_up(layer.output_channels() / layer.groups, 2);
    const int64_t pair_bytes = filter_pair_bytes(narrow(words_of(layer))) + int64_t{2 * sizeof(QuickScale)};
    const bool is_near = block.staged_pairs != 0 || pair_bytes <= tuning.cache_bytes;
    Estimate estimate{.scratch = scratch_bytes(layer, block)};
    estimate.add(kBlock, blocks * (block.staged_pairs == 0 ? 1 : divide_up(pairs, block.staged_pairs)));
    if (block.staged_pairs != 0) estimate.add(kStagedByte, blocks * pairs * pair_bytes);
    add_waits_for_weights(estimate, tuning, pairs * pair_bytes, is_near ? blocks : tiles);
    return estimate;
  }

  static TileBlock best_block(const QuantizedConvolution& layer, const KernelContext& context) {
    constexpr int64_t kMostTiles = 16;
    constexpr int64_t kStagedBytes = 1024;
    const int64_t tiles = std::min(divide_up(output_pixels(layer.window), kTilePixels), kMostTiles);
    const int64_t room = scratch_bytes(layer, {}) + context.spare_arena;
    const int64_t some_pairs = divide_up(kStagedBytes, filter_pair_bytes(narrow(words_of(layer))));
    TileBlock best;
    double least = estimate_blocks(layer, context.tuning, best).cycles(context.features);
    // More scratch must save a share of the whole.
    const double worthwhile = static_cast<double>(layer.macs()) / static_cast<double>(500 * layer.groups);
    for (int64_t count = 2; count <= tiles; ++count) {
      for (const int64_t staged : {int64_t{0}, int64_t{1}, some_pairs}) {
        const Estimate estimate = estimate_blocks(layer, context.tuning, {count, staged});
        if (estimate.scratch > room || estimate.cycles(context.features) > least - worthwhile) continue;
        best = {count, staged};
        least = estimate.cycles(context.features);
      }
    }
    return best;
  }

  static Estimate estimate(const QuantizedConvolution& layer, const KernelContext& context) {
    const double pixels = output_pixels(layer.window) * layer.groups;
    const double spared = ends_with_pair(layer, context) ? kPairSaving : 0;
    const double tiles = (divide_up(output_pixels(layer.window), kTilePixels) - spared) * layer.groups *
                         divide_up(layer.output_channels() / layer.groups, 2);
    const int32_t rows = rows_read_in_place(layer);
    Estimate estimate;
    estimate.add(estimate_blocks(layer, context.tuning, best_block(layer, context)), layer.groups);
    estimate.add(estimate_im2col(layer, rows > 1 ? InnerCopy::Spared : InnerCopy::Words), layer.groups);
    estimate.add(kStep, layer.groups);
    estimate.add(kPixel, pixels);
    estimate.add(kRow, pixels * rows);
    estimate.add(kWord, pixels * words_of(layer));
    estimate.add(kTile, tiles);
    estimate.add(kTileWord, tiles * words_of(layer) * (context.features.dual_issue ? kDualIssueShare : 1));
    output_of(layer, context).add_cost(estimate, context);
    return estimate;
  }

  static void emit_group(Builder& builder, const QuantizedConvolution& layer, const Gemm& gemm, const Operand& output,
                         TileBlock block, const Kernel& kernel) {
    const bool has_one_scale = gemm.constants.has_one_scale();
    std::vector<QuickScale> scales(has_one_scale ? 2 : round_up(gemm.channels(), 2));
    for (int64_t i = 0; i < std::ssize(scales); ++i) {
      scales[i] = quick_scale_of(gemm.constants.scales[std::min(i, gemm.channels() - 1)]);
    }
    const int32_t rows = rows_read_in_place(layer);
    const ConvParams params{.patches = gemm.layout,
                            .rows = rows,
                            .row_words = narrow(words_of(layer) / rows),
                            .channels = narrow(gemm.channels()),
                            .output_step = narrow(pixel_steps(output).pixel),
                            .scale_step = has_one_scale ? 0 : int32_t{2 * sizeof(QuickScale)},
                            .block_tiles = narrow(block.tiles),
                            .staged_pairs = narrow(block.staged_pairs),
                            .quick = quick_output_of(layer.range)};
    StepDraft step(params);
    step.write(params.output, sliced(output, 1, gemm.first_channel, gemm.channels()));
    step.write(params.scratch, builder.scratch(scratch_bytes(layer, block)));
    step.read(params.input, gemm.input, im2col_rules(layer, output, 0));
    step.read(params.filters, builder.table(paired_filters(gemm)),
              {.overread = block.staged_pairs == 0 ? 0 : device::kLooseBytes});
    step.read(params.scales, builder.table(scales));
    step.macs = gemm.macs();
    builder.emit(kernel, step);
  }

  static void emit(Builder& builder, const QuantizedConvolution& layer, const KernelContext& context) {
    const Operand written = output_of(layer, context).begin(builder, context);
    const ChannelConstants constants = channel_constants(layer);
    const TileBlock block = best_block(layer, context);
    const Kernel kernel = ends_with_pair(layer, context) ? short_kernel() : conv_kernel(context.features);
    for (int64_t group = 0; group < layer.groups; ++group) {
      emit_group(builder, layer, gemm_of(layer, constants, group), written, block, kernel);
    }
    output_of(layer, context).finish(builder, written, context);
  }
};

}  // namespace

extern constexpr ConvolutionRow kGemm = row_of<QuantizedConvolution, TiledProduct>("dsp::gemm");

}  // namespace ptekit::dsp
