// Plans a convolution with one group for kernels/helium/conv.h: how its windows become runs of bytes, and how many
// pixels make a block. It estimates the instructions of each way, and takes the best that fits its scratch memory.
#include <algorithm>

#include "compile/int8/helium/layer.h"
#include "kernels/helium/conv.h"

namespace ptekit::helium {
namespace {

using device::helium::BlockRun;
using device::helium::kTileStepsPerRound;
using device::helium::PanelCopy;

enum class Panel {
  None,     // 1x1 windows, read in place
  Strip,    // [input column][kernel row][channel], where neighbouring windows overlap
  Patches,  // [pixel][kernel row][kernel column][channel]
};

struct ConvolutionPlan {
  Panel panel = Panel::None;
  BlockShape block;
  int64_t pixel_step = 0;
  device::helium::PanelLayout layout{};
  int64_t panel_room = 0;  // with what the tiles load past its end
  std::vector<BlockRun> runs;
  std::vector<PanelCopy> copies;
  Cost cost;
};

int64_t sums_bytes(BlockShape block) { return 32 * round_up<int64_t>(block.rows * block.columns, 2); }

void lay_out_panel(const Layer& layer, ConvolutionPlan& plan) {
  const auto& [batches, rows, columns] = layer.window;
  const int64_t channels = layer.input_channels();
  const int64_t depth = layer.filter_size();
  plan.pixel_step = columns.stride * channels;
  if (plan.panel == Panel::None) return;
  if (plan.panel == Panel::Strip) {
    plan.layout = {0, narrow(channels), narrow(rows.kernel * channels), narrow(channels)};
    plan.pixel_step *= rows.kernel;
  } else {
    plan.layout = {0, narrow(columns.kernel * channels), narrow(depth), narrow(columns.stride * channels)};
    plan.pixel_step = depth;
  }
  const int64_t pixels = plan.block.rows * plan.block.columns;
  plan.layout.bytes = narrow((pixels - 1) * plan.pixel_step + depth);
  plan.panel_room = (round_up<int64_t>(pixels, 2) - 1) * plan.pixel_step + round_up<int64_t>(depth, 16);
}

// The copies of one kernel row, for `width` pixels from column `x` of the output.
std::vector<PanelCopy> copies_for(const Layer& layer, const ConvolutionPlan& plan, int64_t x, int64_t width) {
  const device::WindowAxis& axis = layer.window.columns;
  const int64_t channels = layer.input_channels();
  const int64_t left = x * axis.stride - axis.pad;
  const device::helium::PanelLayout& layout = plan.layout;
  std::vector<PanelCopy> copies;
  // Adds `taps` neighbouring input columns from `column`, as a piece of an earlier copy if it continues one.
  const auto add_piece = [&](int64_t column, int64_t taps, int64_t target) {
    const int64_t first = std::max<int64_t>(column, 0);
    const int64_t end = std::min<int64_t>(column + taps, axis.input);
    if (first >= end) return;
    const PanelCopy piece{narrow((first - x * axis.stride) * channels), narrow(target + (first - column) * channels),
                          narrow((end - first) * channels), 1};
    if (!copies.empty()) {
      PanelCopy& last = copies.back();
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
  if (plan.panel == Panel::Strip) {
    for (int64_t i = 0; i < (width - 1) * axis.stride + axis.kernel; ++i) add_piece(left + i, 1, i * layout.piece_step);
  } else if (plan.panel == Panel::Patches) {
    const int64_t taps = axis.dilation == 1 ? axis.kernel : 1;
    for (int64_t k = 0; k < axis.kernel; k += taps) {
      for (int64_t i = 0; i < width; ++i) {
        add_piece(left + i * axis.stride + k * axis.dilation, taps, i * layout.piece_step + k * channels);
      }
    }
  }
  return copies;
}

// Blocks that touch no border are alike, and make one run.
void list_runs(const Layer& layer, ConvolutionPlan& plan) {
  const device::WindowAxis& axis = layer.window.columns;
  const int64_t reach = int64_t{axis.kernel - 1} * axis.dilation + 1;
  bool last_was_inside = false;
  for (int64_t x = 0; x < axis.output; x += plan.block.columns) {
    const int64_t width = std::min(plan.block.columns, axis.output - x);
    const bool inside = x * axis.stride >= axis.pad && (x + width - 1) * axis.stride - axis.pad + reach <= axis.input;
    if (inside && last_was_inside && width == plan.block.columns) {
      ++plan.runs.back().blocks;
      continue;
    }
    const std::vector<PanelCopy> copies = copies_for(layer, plan, x, width);
    // Where all blocks are alike, nothing ever overwrites the padding at their sides.
    plan.runs.push_back({1, narrow(width), narrow(std::ssize(copies)), !inside && width < axis.output ? 1 : 0});
    plan.copies.insert(plan.copies.end(), copies.begin(), copies.end());
    last_was_inside = inside;
  }
}

int64_t copy_instructions(const PanelCopy& copy) {
  const int64_t vectors = divide_up<int64_t>(copy.bytes, 16);
  return 14 + vectors * (copy.count == 1 ? 3 : 8 + 6 * copy.count);
}

int64_t estimated_instructions(const Layer& layer, const ConvolutionPlan& plan) {
  const int64_t quads = divide_up<int64_t>(layer.output_channels(), 4);
  const int64_t tile = 14 * divide_up<int64_t>(layer.filter_size(), 16) + 4;
  const auto band = [&](int64_t rows) {
    int64_t total = 0;
    auto copy = plan.copies.begin();
    for (const BlockRun& run : plan.runs) {
      int64_t kernel_row = plan.panel == Panel::None ? 0 : 14;
      for (int32_t i = 0; i < run.copies; ++i) kernel_row += copy_instructions(*copy++);
      const int64_t panel = rows * layer.window.rows.kernel * kernel_row + run.clears * plan.layout.bytes / 8;
      const int64_t pixels = rows * run.columns;
      total += run.blocks * (100 + panel + quads * (45 + divide_up<int64_t>(pixels, 2) * tile + 8 * pixels));
    }
    return total;
  };
  const int64_t height = layer.window.rows.output;
  const int64_t last_rows = height % plan.block.rows;
  return height / plan.block.rows * band(plan.block.rows) + (last_rows != 0 ? band(last_rows) : 0);
}

std::vector<Panel> possible_panels(const device::Window& window) {
  const auto stays_inside = [](const device::WindowAxis& axis) {
    return axis.kernel == 1 && axis.pad == 0 && int64_t{axis.output - 1} * axis.stride < axis.input;
  };
  if (stays_inside(window.rows) && stays_inside(window.columns)) return {Panel::None, Panel::Patches};
  if (window.columns.dilation == 1) return {Panel::Strip, Panel::Patches};
  return {Panel::Patches};
}

ConvolutionPlan best_plan(const Layer& layer, int64_t budget) {
  std::optional<ConvolutionPlan> best;
  for (const Panel panel : possible_panels(layer.window)) {
    for (const BlockShape block : block_shapes(layer.window, panel == Panel::Patches ? INT32_MAX : 1)) {
      if (best && block.rows * block.columns * layer.filter_size() > device::Address::kMaxOffset) continue;
      ConvolutionPlan plan{panel, block};
      lay_out_panel(layer, plan);
      list_runs(layer, plan);
      // Reading in place makes the output keep a block's distance, and such distances add up along a chain of layers.
      const int64_t distance = panel == Panel::None ? 2 * block.columns * layer.input_channels() : 0;
      plan.cost = {estimated_instructions(layer, plan), sums_bytes(block) + plan.panel_room + distance};
      if (!best || is_better(plan.cost, best->cost, budget)) best = std::move(plan);
    }
  }
  return best.value();
}

// With the taps in the order of the panel.
std::vector<int8_t> filter_of(const Layer& layer, Panel panel, int64_t channel) {
  const int8_t* filter = &layer.weights[channel * layer.filter_size()];
  if (panel != Panel::Strip) return {filter, filter + layer.filter_size()};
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

std::vector<int8_t> tile_filters(const Layer& layer, Panel panel, int64_t steps) {
  std::vector<int8_t> packed;
  for (const Quad& quad : quads_of(layer.output_channels())) {
    std::vector<std::vector<int8_t>> filters;
    for (const int64_t channel : quad) filters.push_back(filter_of(layer, panel, channel));
    const auto append = [&](int64_t begin, int64_t end) {
      for (const auto& filter : filters) packed.insert(packed.end(), filter.begin() + begin, filter.begin() + end);
    };
    append(16 * steps, layer.filter_size());
    for (int64_t step = 0; step < steps; ++step) append(16 * step, 16 * step + 16);
  }
  return packed;
}

}  // namespace

Kernel dense_convolution_kernel() { return kernel_named("conv.h", "conv"); }

Operand emit_dense_convolution(Builder& builder, const Layer& layer) {
  const ConvolutionPlan plan = best_plan(layer, scratch_budget(builder, layer));
  const device::Window& window = layer.window;
  const int64_t steps = (layer.filter_size() - 1) / 16;
  const int64_t rounds = std::max<int64_t>(steps - 1, 0) / kTileStepsPerRound;
  const int64_t head = steps - rounds * kTileStepsPerRound;
  const device::helium::ConvParams params{
      .batches = window.batches,
      .rows = window.rows,
      .input_row_bytes = narrow(window.columns.input * layer.input_channels()),
      .input_column_step = narrow(window.columns.stride * layer.input_channels()),
      .output_channels = narrow(layer.output_channels()),
      .block_rows = narrow(plan.block.rows),
      .run_count = narrow(std::ssize(plan.runs)),
      .layout = plan.layout,
      .input_zero_point = layer.input_zero_point,
      .tile_form = narrow(rounds == 0 ? head : kTileStepsPerRound + head),
      .tile = {narrow(plan.pixel_step), narrow(layer.filter_size() - 16 * steps),
               narrow(2 * plan.pixel_step - 16 * (steps + 1)), narrow(rounds), narrow(64 * steps)},
      .stage = output_stage(layer.range)};

  const bool in_place = plan.panel == Panel::None;
  const int64_t unused_pixel = in_place && window.columns.output % 2 != 0 ? plan.pixel_step : 0;
  const int64_t overread = in_place ? unused_pixel + 16 - params.tile.tail_bytes : 15;
  Operand output = builder.temporary(layer.result_type);
  StepDraft step(params);
  step.write(params.output, output);
  step.write(params.sums, builder.scratch(sums_bytes(plan.block)));
  if (!in_place) step.write(params.panel, builder.scratch(plan.panel_room));
  step.read(params.input, layer.input, {block_lead(layer, plan.block, !in_place), overread});
  step.read(params.filters, builder.table(tile_filters(layer, plan.panel, steps)));
  step.read(params.scales, builder.table(quad_scales(layer)));
  step.read(params.runs, builder.table(plan.runs));
  if (!plan.copies.empty()) step.read(params.copies, builder.table(plan.copies));
  step.macs = layer.macs();
  builder.emit(dense_convolution_kernel(), step);
  return output;
}

}  // namespace ptekit::helium
