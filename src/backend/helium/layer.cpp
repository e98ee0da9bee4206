#include "backend/helium/layer.h"

#include <fmt/core.h>

#include <algorithm>

#include "backend/generic/int8/folded_bias.h"
#include "backend/generic/int8/sums.h"

namespace ptekit::helium {
namespace {

constexpr int64_t kSmallScratch = 1536;
constexpr int64_t kLargestScratch = 8192;  // more gains almost nothing

// Beyond these, an im2col buffer or a strip would be mostly padding or holes.
constexpr int64_t kMaxReach = 4096;
constexpr int64_t kMaxStride = 64;

bool is_moderate(const device::WindowAxis& axis) {
  return int64_t{axis.kernel - 1} * axis.dilation < kMaxReach && axis.stride <= kMaxStride && axis.pad < kMaxReach;
}

// The same work on the same memory.
device::Window with_long_rows(device::Window window, const PixelSteps& output) {
  for (device::WindowAxis* axis : {&window.rows, &window.columns}) {
    if (axis->kernel == 1) axis->dilation = 1;
  }
  if (!output.is_uniform) return window;
  if (visits_each_position(window.rows) && visits_each_position(window.columns)) {
    const int64_t pixels = int64_t{window.batches} * window.rows.input * window.columns.input;
    return {1, plain_axis(), plain_axis(pixels)};
  }
  if (visits_each_position(window.columns) && window.columns.input == 1) std::swap(window.rows, window.columns);
  return window;
}

// An eighth of the larger tensor, or what the arena has to spare.
int64_t scratch_share(const Layer& layer) {
  const int64_t input = layer.input.bytes();
  const int64_t output = layer.output.bytes();
  const int64_t share = std::clamp(std::max(input, output) / 8, kSmallScratch, kLargestScratch / 2);
  if (layer.is_short_of_ram) return std::min(kSmallScratch / 4 + layer.spare_arena, 2 * kLargestScratch);
  return std::min(std::clamp(layer.arena_floor - input - output, share, kLargestScratch) + layer.spare_arena,
                  2 * kLargestScratch);
}

}  // namespace

Kernel kernel_named(std::string_view header, std::string_view function, ElementTypes types, uint32_t needs) {
  return {fmt::format("helium::{}", function), fmt::format("kernels/helium/{}", header), std::move(types), nullptr,
          needs};
}

bool may_saturate(device::Rescale scale) { return scale.multiplier == INT32_MIN; }

bool is_right_shift(device::Rescale scale) { return scale.shift < 0 && !may_saturate(scale); }

bool is_within_limits(const QuantizedConvolution& layer, const KernelContext& context) {
  return context.tuning.goal != Goal::Size && layer.input.elements() > 0 && is_moderate(layer.window.rows) &&
         is_moderate(layer.window.columns) && std::ranges::none_of(layer.scales, may_saturate);
}

Layer layer_in(const KernelContext& context, const QuantizedConvolution& original) {
  const Operand& output = context.output;
  Layer layer{original,
              output,
              original.input_channels(),
              pixel_steps(output),
              context.arena_floor,
              context.spare_arena,
              context.tuning.is_short_of_ram,
              context.precedent,
              is_dense_image(output)};
  PixelSteps& steps = layer.output_steps;
  layer.window = with_long_rows(layer.window, steps);
  if (steps.is_uniform) {
    steps.row = layer.window.columns.output * steps.pixel;
    steps.image = layer.window.rows.output * steps.row;
  }
  for (device::Rescale& scale : layer.scales) {
    if (scale.multiplier == 0) scale.shift = -1;
  }
  return layer;
}

std::vector<device::helium::QuadScales> quad_scales(const Layer& layer) {
  const std::vector<int32_t> bias = folded_bias(layer);
  std::vector<device::helium::QuadScales> table(2 * divide_up(bias.size(), 8));
  for (size_t lane = 0; lane < 4 * table.size(); ++lane) {
    const size_t channel = std::min(lane, bias.size() - 1);
    device::helium::QuadScales& scales = table[lane / 8 * 2 + lane % 2];
    scales.bias[lane % 8 / 2] = bias[channel];
    scales.multiplier[lane % 8 / 2] = layer.scales[channel].multiplier;
    scales.shift[lane % 8 / 2] = narrow<int8_t>(layer.scales[channel].shift);
  }
  return table;
}

device::helium::OutputStage output_stage(const Layer& layer) {
  using device::helium::Narrowing;
  constexpr int32_t kLargestResult = INT16_MAX - 256;
  constexpr int32_t kLongestSignedShift = 11;
  const device::OutputRange& range = layer.range;
  bool has_short_shifts = true;
  for (int64_t channel = 0; channel < layer.output_channels(); ++channel) {
    const device::Rescale scale = layer.scales[channel];
    const ir::Interval sums = sum_bounds(layer, channel);
    const int64_t largest = std::min<int64_t>(std::max(-sums.low, sums.high), INT32_MAX);
    if (!is_right_shift(scale) || range.max < range.zero_point ||
        std::abs(device::rescale(narrow(largest), scale)) > kLargestResult) {
      return {range, Narrowing::Any, 0};
    }
    has_short_shifts &= scale.shift >= -kLongestSignedShift;
  }
  const bool is_rectified = range.zero_point == INT8_MIN;
  const bool saturates = range.min == INT8_MIN && range.max == INT8_MAX && (is_rectified || has_short_shifts);
  return {range, saturates ? Narrowing::Saturate : Narrowing::Clamp, is_rectified ? 0 : 1};
}

bool is_better(const Estimate& way, const Estimate& than, const Layer& layer) {
  // Twice the share is worth it for a third fewer cycles.
  const int64_t share = scratch_share(layer);
  const auto penalized = [&](const Estimate& estimate) {
    const auto excess = static_cast<double>(std::max<int64_t>(estimate.scratch - share, 0));
    return std::pair(estimate.cycles({.mve = true}) * (1 + excess / static_cast<double>(2 * share)), estimate.scratch);
  };
  return penalized(way) < penalized(than);
}

void add_slow_requantization(Estimate& estimate, const Layer& layer, double pixels) {
  using device::helium::Narrowing;
  static constexpr Rate kClamped{"eight Helium outputs, more, that are clamped", 9.47};
  static constexpr Rate kAnyScale{"eight Helium outputs, more, with any scale", 38};
  const Narrowing narrowing = output_stage(layer).narrowing;
  const int64_t quick = narrowing == Narrowing::Saturate ? layer.output_channels() / 8 : 0;
  estimate.add(narrowing == Narrowing::Any ? kAnyScale : kClamped,
               pixels * (divide_up(layer.output_channels(), 8) - quick));
}

}  // namespace ptekit::helium
