#include "compile/int8/helium/layer.h"

#include <fmt/core.h>

#include <algorithm>

#include "compile/int8/folded_bias.h"
#include "compile/int8/helium/emit.h"

namespace ptekit::helium {
namespace {

constexpr int64_t kSmallScratch = 1536;
constexpr int64_t kLargestScratch = 8192;  // more gains almost nothing
constexpr int64_t kMaxBlockPixels = 256;

// Beyond these, a panel or a strip would be mostly padding or holes.
constexpr int64_t kMaxReach = 4096;
constexpr int64_t kMaxStride = 64;

bool is_moderate(const device::WindowAxis& axis) {
  return int64_t{axis.kernel - 1} * axis.dilation < kMaxReach && axis.stride <= kMaxStride && axis.pad < kMaxReach;
}

bool is_identity(const device::WindowAxis& axis) {
  return axis.kernel == 1 && axis.pad == 0 && axis.output == axis.input && (axis.stride == 1 || axis.input == 1);
}

device::Window with_long_rows(device::Window window) {
  for (device::WindowAxis* axis : {&window.rows, &window.columns}) {
    if (axis->kernel == 1) axis->dilation = 1;
  }
  if (is_identity(window.rows) && is_identity(window.columns)) {
    return {1, sliding_axis({}), sliding_axis({.input = window.batches * window.rows.input * window.columns.input})};
  }
  if (is_identity(window.columns) && window.columns.input == 1) std::swap(window.rows, window.columns);
  return window;
}

std::optional<Layer> prepared(const Int8Convolution& original) {
  if (original.input.elements() == 0 || !is_moderate(original.window.rows) || !is_moderate(original.window.columns)) {
    return std::nullopt;
  }
  Layer layer{original, original.output_type()};
  for (device::Rescale& scale : layer.scales) {
    if (scale.multiplier == 0) scale.shift = -1;
    if (!is_right_shift(scale)) return std::nullopt;
  }
  layer.window = with_long_rows(layer.window);
  layer.bias = folded_bias(original);
  return layer;
}

bool is_matrix_times_vector(const Layer& layer) {
  const auto is_first_scale = [&](const device::Rescale& scale) {
    return scale.multiplier == layer.scales[0].multiplier && scale.shift == layer.scales[0].shift;
  };
  return layer.input.elements() == layer.input_channels() && is_identity(layer.window.rows) &&
         is_identity(layer.window.columns) && std::ranges::all_of(layer.scales, is_first_scale);
}

}  // namespace

Kernel kernel_named(std::string_view header, std::string_view function, uint32_t needs) {
  return {fmt::format("helium::{}", function), fmt::format("kernels/helium/{}", header), nullptr, needs};
}

bool is_right_shift(device::Rescale scale) { return scale.shift < 0 && scale.multiplier != INT32_MIN; }

std::vector<Quad> quads_of(int64_t channels) {
  std::vector<Quad> quads;
  int64_t at = 0;
  for (; at + 8 <= channels; at += 8) {
    quads.push_back({at, at + 2, at + 4, at + 6});
    quads.push_back({at + 1, at + 3, at + 5, at + 7});
  }
  const int64_t last = channels - 1;
  for (; at < channels; at += 4) {
    quads.push_back({at, std::min(at + 1, last), std::min(at + 2, last), std::min(at + 3, last)});
  }
  return quads;
}

std::vector<device::helium::QuadScales> quad_scales(const Layer& layer) {
  std::vector<device::helium::QuadScales> table;
  for (const Quad& quad : quads_of(layer.output_channels())) {
    device::helium::QuadScales& scales = table.emplace_back();
    for (size_t lane = 0; lane < quad.size(); ++lane) {
      scales.bias[lane] = layer.bias[quad[lane]];
      scales.multiplier[lane] = layer.scales[quad[lane]].multiplier;
      scales.shift[lane] = narrow<int8_t>(layer.scales[quad[lane]].shift);
    }
  }
  return table;
}

device::helium::OutputStage output_stage(const device::OutputRange& range) {
  using device::helium::Clamping;
  if (range.min != INT8_MIN || range.max != INT8_MAX) return {range, Clamping::Narrow};
  return {range, range.zero_point == INT8_MIN ? Clamping::Rectify : Clamping::Saturate};
}

// Walks the blocks backwards, to know the lowest byte that is still to be read when each is written.
int64_t block_lead(const Layer& layer, BlockShape block, bool copies_first) {
  const auto& [batches, rows, columns] = layer.window;
  const auto first_input = [](const device::WindowAxis& axis, int64_t position) {
    return std::clamp<int64_t>(position * axis.stride - axis.pad, 0, axis.input - 1);
  };
  int64_t lead = 0;
  int64_t lowest_unread = INT32_MAX;
  int64_t written = layer.result_type.bytes();
  for (int64_t batch = batches - 1; batch >= 0; --batch) {
    for (int64_t y = round_up<int64_t>(rows.output, block.rows) - block.rows; y >= 0; y -= block.rows) {
      for (int64_t x = round_up<int64_t>(columns.output, block.columns) - block.columns; x >= 0; x -= block.columns) {
        const int64_t pixel = (batch * rows.input + first_input(rows, y)) * columns.input + first_input(columns, x);
        const int64_t with_block = std::min(lowest_unread, pixel * layer.input_channels());
        lead = std::max(lead, written - (copies_first ? lowest_unread : with_block));
        lowest_unread = with_block;
        written = ((batch * rows.output + y) * columns.output + x) * layer.output_channels();
      }
    }
  }
  return lead;
}

// The arena has to hold the largest tensor anyway, so a layer with smaller ones can use the difference for nothing.
int64_t scratch_budget(Builder& builder, const Layer& layer) {
  int64_t largest = 0;
  for (const Buffer& buffer : builder.plan().buffers) {
    if (buffer.kind == BufferKind::Temporary) largest = std::max(largest, buffer.bytes);
  }
  const int64_t input = layer.input.bytes();
  const int64_t output = layer.result_type.bytes();
  return std::clamp(std::max(largest - input - output, std::max(input, output) / 8), kSmallScratch, kLargestScratch);
}

bool is_better(const Cost& cost, const Cost& than, int64_t budget) {
  // Twice the budget is worth it for a third fewer instructions.
  const auto penalized = [&](const Cost& way) {
    const auto excess = static_cast<double>(std::max<int64_t>(way.scratch - budget, 0));
    return std::pair(static_cast<double>(way.instructions) * (1 + excess / static_cast<double>(2 * budget)),
                     way.scratch);
  };
  return penalized(cost) < penalized(than);
}

std::vector<BlockShape> block_shapes(const device::Window& window, int64_t max_rows) {
  const int64_t width = window.columns.output;
  std::vector<BlockShape> shapes;
  for (int64_t columns = 2; columns < std::min(width, kMaxBlockPixels + 1); columns += columns < 64 ? 2 : 16) {
    shapes.push_back({1, columns});
  }
  max_rows = std::min({max_rows, kMaxBlockPixels / width, int64_t{window.rows.output}});
  for (int64_t rows = 1; rows <= max_rows; ++rows) shapes.push_back({rows, width});
  return shapes;
}

std::optional<Operand> emit_convolution(Builder& builder, const Int8Convolution& layer) {
  const bool is_depthwise = layer.groups == layer.input_channels() && layer.groups == layer.output_channels();
  if (!builder.features().mve || (layer.groups != 1 && !is_depthwise)) return std::nullopt;
  const std::optional<Layer> ready = prepared(layer);
  if (!ready) return std::nullopt;
  if (layer.groups != 1) return emit_depthwise(builder, *ready);
  return is_matrix_times_vector(*ready) ? emit_linear(builder, *ready) : emit_dense_convolution(builder, *ready);
}

void list_convolution_kernels(const Features& features, std::vector<Kernel>& kernels) {
  if (features.mve) kernels.insert(kernels.end(), {dense_convolution_kernel(), depthwise_kernel(), linear_kernel()});
}

}  // namespace ptekit::helium
