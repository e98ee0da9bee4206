// Convolution as im2col and a GEMM, for kernels/helium/conv.h. It estimates each form of im2col and each size of block,
// and takes the best for its scratch memory. A layer with groups is one step for each.
#include <algorithm>

#include "backend/generic/int8/depthwise.h"
#include "backend/helium/layer.h"
#include "kernels/helium/conv.h"

namespace ptekit::helium {
namespace {

using device::helium::BlockRun;
using device::helium::Im2colCopy;
using device::helium::kTileStepsPerRound;

enum class Im2col {
  None,     // 1x1 windows, read in place
  Strip,    // [input column][kernel row][channel], where neighbouring windows overlap
  Patches,  // [pixel][kernel row][kernel column][channel]
};

struct GemmTiling {
  Im2col im2col = Im2col::None;
  BlockShape block;
  int64_t pixel_step = 0;
  device::helium::Im2colLayout layout{};
  int64_t im2col_room = 0;  // with what the tiles load past its end
  std::vector<BlockRun> runs;
  std::vector<Im2colCopy> copies;
};

int64_t sums_bytes(BlockShape block) {
  return 32 * round_up<int64_t>(block.rows * block.columns, 2) + 8 * device::helium::kSumsMargin;
}

int64_t rounds_of(const Layer& layer) {
  return std::max<int64_t>((layer.filter_size() - 1) / 16 - 1, 0) / kTileStepsPerRound;
}

// What the tiles load, from the start of a block's last pixel.
int64_t tile_reach(const Layer& layer, int64_t pixel_step, int64_t pixels) {
  const int64_t own = pixels % 2 * pixel_step + round_up<int64_t>(layer.filter_size(), 16);
  return rounds_of(layer) > 0 ? own : std::max(own, (pixels % 2 + 1) * pixel_step + 16);
}

void lay_out_im2col(const Layer& layer, GemmTiling& tiling) {
  const auto& [batches, rows, columns] = layer.window;
  const int64_t channels = layer.input_channels();
  const int64_t depth = layer.filter_size();
  tiling.pixel_step = columns.stride * layer.input_pixel_step;
  if (tiling.im2col == Im2col::None) return;
  if (tiling.im2col == Im2col::Strip) {
    tiling.layout = {0, narrow(channels), narrow(rows.kernel * channels), narrow(layer.input_pixel_step)};
    tiling.pixel_step = columns.stride * channels * rows.kernel;
  } else {
    tiling.layout = {0, narrow(columns.kernel * channels), narrow(round_up(depth, 4)), narrow(tiling.pixel_step)};
    tiling.pixel_step = round_up(depth, 4);
  }
  const int64_t pixels = tiling.block.rows * tiling.block.columns;
  tiling.layout.bytes = narrow((pixels - 1) * tiling.pixel_step + depth);
  tiling.im2col_room = (pixels - 1) * tiling.pixel_step + tile_reach(layer, tiling.pixel_step, pixels);
}

// The copies of one kernel row, for `width` pixels from column `x` of the output.
std::vector<Im2colCopy> copies_for(const Layer& layer, const GemmTiling& tiling, int64_t x, int64_t width) {
  const device::WindowAxis& axis = layer.window.columns;
  const int64_t channels = layer.input_channels();
  const int64_t left = x * axis.stride - axis.pad;
  const device::helium::Im2colLayout& layout = tiling.layout;
  std::vector<Im2colCopy> copies;
  // Adds `taps` neighbouring input columns from `column`, as a piece of an earlier copy if it continues one.
  const auto add_piece = [&](int64_t column, int64_t taps, int64_t target) {
    const int64_t first = std::max<int64_t>(column, 0);
    const int64_t end = std::min<int64_t>(column + taps, axis.input);
    if (first >= end) return;
    const Im2colCopy piece{narrow((first - x * axis.stride) * layer.input_pixel_step),
                           narrow(target + (first - column) * channels), narrow((end - first) * channels), 1};
    if (!copies.empty()) {
      Im2colCopy& last = copies.back();
      if (last.count == 1 && piece.source == last.source + last.bytes && piece.target == last.target + last.bytes) {
        last.bytes += piece.bytes;
        return;
      }
      if (piece.bytes == last.bytes && piece.source == last.source + int64_t{last.count} * layout.source_piece_step &&
          piece.target == last.target + int64_t{last.count} * layout.piece_step) {
        ++last.count;
        return;
      }
    }
    copies.push_back(piece);
  };
  if (tiling.im2col == Im2col::Strip) {
    for (int64_t i = 0; i < (width - 1) * axis.stride + axis.kernel; ++i) add_piece(left + i, 1, i * layout.piece_step);
  } else if (tiling.im2col == Im2col::Patches) {
    const int64_t taps = axis.dilation == 1 && layer.input_pixel_step == channels ? axis.kernel : 1;
    for (int64_t k = 0; k < axis.kernel; k += taps) {
      for (int64_t i = 0; i < width; ++i) {
        add_piece(left + i * axis.stride + k * axis.dilation, taps, i * layout.piece_step + k * channels);
      }
    }
  }
  return copies;
}

// Blocks that touch no border are alike, and make one run.
void list_runs(const Layer& layer, GemmTiling& tiling) {
  const device::WindowAxis& axis = layer.window.columns;
  const int64_t reach = int64_t{axis.kernel - 1} * axis.dilation + 1;
  bool last_was_inside = false;
  for (int64_t x = 0; x < axis.output; x += tiling.block.columns) {
    const int64_t width = std::min(tiling.block.columns, axis.output - x);
    const bool inside = x * axis.stride >= axis.pad && (x + width - 1) * axis.stride - axis.pad + reach <= axis.input;
    if (inside && last_was_inside && width == tiling.block.columns) {
      ++tiling.runs.back().blocks;
      continue;
    }
    const std::vector<Im2colCopy> copies = copies_for(layer, tiling, x, width);
    // Where all blocks are alike, nothing ever overwrites the padding at their sides.
    tiling.runs.push_back({1, narrow(width), narrow(std::ssize(copies)), !inside && width < axis.output ? 1 : 0});
    tiling.copies.insert(tiling.copies.end(), copies.begin(), copies.end());
    last_was_inside = inside;
  }
}

void add_copy(Estimate& estimate, const Im2colCopy& copy, int64_t kernel_rows, double times) {
  static constexpr Rate kCopy{"entry of helium::conv's list of copies", 28.7};
  static constexpr Rate kLongLine{"line of long pieces", 14};
  static constexpr Rate kLongPiece{"long piece", 7.42};
  static constexpr Rate kLongVector{"vector of a long piece", 6.03};
  static constexpr Rate kShortPass{"pass over short pieces, which copies one vector of each", 11.3};
  static constexpr Rate kShortLine{"line of short pieces in a pass", 5.75};
  static constexpr Rate kShortVector{"vector of a short piece", 7.59};

  const int64_t vectors = divide_up<int64_t>(copy.bytes, 16);
  const int64_t pieces = copy.count * kernel_rows;
  const int64_t lines = std::min<int64_t>(copy.count, kernel_rows);
  estimate.add(kCopy, times);
  if (copy.bytes > device::helium::kLongestShortPiece) {
    estimate.add(kLongLine, times * lines);
    estimate.add(kLongPiece, times * pieces);
    estimate.add(kLongVector, times * pieces * vectors);
  } else {
    estimate.add(kShortPass, times * vectors);
    estimate.add(kShortLine, times * vectors * lines);
    estimate.add(kShortVector, times * vectors * pieces);
  }
}

// The part of one image's cost that depends on the tiling.
Estimate estimate_blocks(const Layer& layer, const GemmTiling& tiling) {
  static constexpr Rate kBlock{"block of helium::conv", 248};
  static constexpr Rate kBlockRow{"output row of a block that im2col copies", 63};
  static constexpr Rate kClear{"eight bytes of the im2col buffer that are cleared", 0.85};
  static constexpr Rate kBlockQuad{"four channels of a block of helium::conv", 56};
  static constexpr Rate kTile{"tile of helium::conv", 2.1};
  static constexpr Rate kTileVector{"16 inputs of a tile of helium::conv", 16.5};
  static constexpr Rate kUnaligned{"such inputs, more, of pixels that do not start at words", 3.02};
  static constexpr Rate kOctet{"eight outputs of helium::conv", 12.5};

  const int64_t quads = divide_up<int64_t>(layer.output_channels(), 4);
  Estimate estimate{.scratch = sums_bytes(tiling.block) + tiling.im2col_room};
  const auto add_bands = [&](int64_t bands, int64_t rows) {
    auto copy = tiling.copies.begin();
    for (const BlockRun& run : tiling.runs) {
      const double blocks = bands * run.blocks;
      const int64_t pixels = rows * run.columns;
      const double tiles = blocks * quads * divide_up<int64_t>(pixels, 2);
      estimate.add(kBlock, blocks);
      if (tiling.im2col != Im2col::None) estimate.add(kBlockRow, blocks * rows);
      for (int32_t i = 0; i < run.copies; ++i) add_copy(estimate, *copy++, layer.window.rows.kernel, blocks * rows);
      const int64_t cleared = run.clears * tiling.layout.bytes / 8;
      estimate.add(kClear, blocks * cleared);
      estimate.add(kBlockQuad, blocks * quads);
      estimate.add(kTile, tiles);
      estimate.add(kTileVector, tiles * divide_up<int64_t>(layer.filter_size(), 16));
      if (tiling.pixel_step % 4 != 0) estimate.add(kUnaligned, tiles * divide_up<int64_t>(layer.filter_size(), 16));
      estimate.add(kOctet, blocks * divide_up(quads, 2) * pixels);
    }
  };
  const int64_t height = layer.window.rows.output;
  add_bands(height / tiling.block.rows, tiling.block.rows);
  if (height % tiling.block.rows != 0) add_bands(1, height % tiling.block.rows);
  return estimate;
}

std::vector<Im2col> possible_forms(const device::Window& window) {
  const auto stays_inside = [](const device::WindowAxis& axis) {
    return axis.kernel == 1 && axis.pad == 0 && int64_t{axis.output - 1} * axis.stride < axis.input;
  };
  if (stays_inside(window.rows) && stays_inside(window.columns)) return {Im2col::None, Im2col::Patches};
  if (window.columns.dilation == 1) return {Im2col::Strip, Im2col::Patches};
  return {Im2col::Patches};
}

GemmTiling best_tiling(const Layer& layer) {
  std::optional<GemmTiling> best;
  Estimate best_cost;
  const bool rows_adjoin = layer.output_steps.row == layer.window.columns.output * layer.output_steps.pixel;
  std::vector<Im2col> forms = possible_forms(layer.window);
  if (layer.precedent != nullptr && layer.precedent->packing >= 0 && forms.front() == Im2col::Strip) {
    forms = {layer.precedent->packing != 0 ? Im2col::Strip : Im2col::Patches};
  }
  for (const Im2col im2col : forms) {
    for (const BlockShape block :
         block_shapes(layer.window, im2col == Im2col::Patches && rows_adjoin ? INT32_MAX : 1, kMostBlockPixels)) {
      if (best && block.rows * block.columns * layer.filter_size() > device::Address::kMaxOffset) continue;
      GemmTiling tiling{im2col, block};
      lay_out_im2col(layer, tiling);
      list_runs(layer, tiling);
      Estimate cost = estimate_blocks(layer, tiling);
      // Reading in place makes the output keep a block's distance, and such distances add up along a chain of layers.
      // So they count several times, and more where the arena is full.
      const int64_t lead = im2col == Im2col::None ? block.columns * layer.input_channels() : 0;
      cost.scratch += 2 * lead + std::max<int64_t>(4 * lead - layer.spare_arena / 4, 0);
      if (best && !is_better(cost, best_cost, layer)) continue;
      best = std::move(tiling);
      best_cost = std::move(cost);
    }
  }
  return best.value();
}

// With the taps in the order of the im2col buffer.
std::vector<int8_t> filter_of(const Layer& layer, Im2col im2col, int64_t channel) {
  const int8_t* filter = &layer.weights[channel * layer.filter_size()];
  if (im2col != Im2col::Strip) return {filter, filter + layer.filter_size()};
  const int64_t depth = layer.input_channels();
  std::vector<int8_t> by_column;
  for (int64_t x = 0; x < layer.window.columns.kernel; ++x) {
    for (int64_t y = 0; y < layer.window.rows.kernel; ++y) {
      const int8_t* tap = filter + (y * layer.window.columns.kernel + x) * depth;
      by_column.insert(by_column.end(), tap, tap + depth);
    }
  }
  return by_column;
}

std::vector<int8_t> tile_filters(const Layer& layer, Im2col im2col, int64_t steps) {
  const int64_t channels = layer.output_channels();
  std::vector<int8_t> packed;
  for (int64_t first = 0; first < channels; first += 4) {
    std::vector<std::vector<int8_t>> filters;
    for (const int64_t member : {0, 2, 1, 3}) {
      filters.push_back(filter_of(layer, im2col, std::min(first + member, channels - 1)));
      filters.back().resize(16 * (steps + 1));
    }
    if (first + 1 == channels) {  // for sum_lone_filter()
      packed.insert(packed.end(), filters.front().begin(), filters.front().end());
      continue;
    }
    for (int64_t i = 0; i <= steps; ++i) {
      const int64_t at = 16 * (i == 0 ? steps : i - 1);
      for (const auto& filter : filters) packed.insert(packed.end(), filter.begin() + at, filter.begin() + at + 16);
    }
  }
  return packed;
}

Kernel dense_convolution_kernel() { return kernel_named("conv.h", "conv"); }

void emit_dense_convolution(Builder& builder, const Layer& layer) {
  const GemmTiling tiling = best_tiling(layer);
  if (layer.precedent != nullptr) layer.precedent->packing = tiling.im2col == Im2col::Strip ? 1 : 0;
  const device::Window& window = layer.window;
  const int64_t steps = (layer.filter_size() - 1) / 16;
  const int64_t rounds = rounds_of(layer);
  const int64_t head = steps - rounds * kTileStepsPerRound;
  const device::helium::ConvParams params{
      .batches = window.batches,
      .rows = window.rows,
      .input_row_bytes = narrow(window.columns.input * layer.input_pixel_step),
      .input_column_step = narrow(window.columns.stride * layer.input_pixel_step),
      .output_channels = narrow(layer.output_channels()),
      .output_pixel_step = narrow(layer.output_steps.pixel),
      .output_row_step = narrow(layer.output_steps.row),
      .output_image_step = narrow(layer.output_steps.image),
      .block_rows = narrow(tiling.block.rows),
      .run_count = narrow(std::ssize(tiling.runs)),
      .layout = tiling.layout,
      .input_zero_point = layer.input_zero_point,
      .tile = {narrow(tiling.pixel_step), narrow(2 * tiling.pixel_step - 16 * steps), narrow(rounds),
               narrow(64 * (steps + 1)), narrow(rounds == 0 ? head : kTileStepsPerRound + head)},
      .stage = output_stage(layer)};

  const bool in_place = tiling.im2col == Im2col::None;
  ReadRules rules{
      .overread = in_place ? tile_reach(layer, tiling.pixel_step, window.columns.output) - layer.filter_size() : 15};
  if (layer.may_run_in_place) {
    rules.lead = block_lead(window, layer.input_channels(), layer.output_channels(), tiling.block, !in_place);
  }
  StepDraft step(params);
  step.write(params.output, layer.output);
  step.write(params.sums, builder.scratch(sums_bytes(tiling.block)));
  if (!in_place) step.write(params.im2col, builder.scratch(tiling.im2col_room));
  step.read(params.input, layer.input, rules);
  step.read(params.filters, builder.table(tile_filters(layer, tiling.im2col, steps)), {.overread = 16});
  step.read(params.scales, builder.table(quad_scales(layer)));
  step.read(params.runs, builder.table(tiling.runs));
  if (!tiling.copies.empty()) step.read(params.copies, builder.table(tiling.copies));
  step.macs = layer.macs();
  builder.emit(dense_convolution_kernel(), step);
}

template <class T>
std::vector<T> share_of(const std::vector<T>& values, int64_t index, int64_t shares) {
  const int64_t size = std::ssize(values) / shares;
  return {values.begin() + index * size, values.begin() + (index + 1) * size};
}

Layer group_of(const Layer& layer, int64_t group) {
  const int64_t inputs = layer.input_channels() / layer.groups;
  const int64_t outputs = layer.output_channels() / layer.groups;
  Layer part = layer;
  if (layer.groups == 1) return part;
  part.groups = 1;
  part.may_run_in_place = false;
  part.input = sliced(layer.input, 1, group * inputs, inputs);
  part.output = sliced(layer.output, 1, group * outputs, outputs);
  part.weights = share_of(layer.weights, group, layer.groups);
  part.bias = share_of(layer.bias, group, layer.groups);
  part.scales = share_of(layer.scales, group, layer.groups);
  return part;
}

struct TiledGemm {
  static constexpr int64_t kMaxGroups = 64;
  static constexpr Rate kStep{"step of helium::conv", 97};
  static constexpr Rate kLoneFilterSaving{"16 inputs of a pixel, fewer, for a last filter on its own", 4.86};

  static std::vector<Kernel> kernels(const Features&) { return {dense_convolution_kernel()}; }

  static bool accepts(const QuantizedConvolution& layer, const KernelContext& context) {
    return !is_depthwise(layer) && layer.groups <= kMaxGroups && is_within_limits(layer, context) &&
           pixel_steps(context.output).has_adjacent_channels;
  }

  static Estimate estimate(const QuantizedConvolution& layer, const KernelContext& context) {
    const Layer group = group_of(layer_in(context, layer), 0);
    const double pixels = output_pixels(group.window) * layer.groups;
    const double vectors = pixels * divide_up<int64_t>(group.filter_size(), 16);
    Estimate estimate;
    estimate.add(estimate_blocks(group, best_tiling(group)), group.window.batches * layer.groups);
    estimate.add(kStep, layer.groups);
    if (group.output_channels() % 4 == 1) estimate.add(kLoneFilterSaving, -vectors);
    add_slow_requantization(estimate, group, pixels);
    return estimate;
  }

  static void emit(Builder& builder, const QuantizedConvolution& layer, const KernelContext& context) {
    const Layer whole = layer_in(context, layer);
    for (int64_t group = 0; group < layer.groups; ++group) emit_dense_convolution(builder, group_of(whole, group));
  }
};

}  // namespace

extern constexpr ConvolutionRow kGemm = row_of<QuantizedConvolution, TiledGemm>("helium::gemm");

}  // namespace ptekit::helium
