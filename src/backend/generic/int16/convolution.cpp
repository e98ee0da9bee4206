#include "backend/generic/int16/convolution.h"

#include <numeric>

#include "backend/generic/int16/scales.h"
#include "backend/generic/int8/depthwise.h"
#include "backend/generic/int8/sweep.h"
#include "backend/pixels.h"

namespace ptekit::int16 {
namespace {

using device::kOctet;
using enum device::InputForm;

constexpr int64_t kElementBytes = sizeof(int16_t);
constexpr int64_t kPixelSumsBytes = kOctet * sizeof(int32_t);
constexpr int64_t kSpareBlockBytes = 16;  // that a Method may load past its last tile

// A block's scratch is an eighth of the layer's larger tensor, within these limits, unless one tile takes more.
constexpr int64_t kLeastBudget = 512;
constexpr int64_t kMostBudget = 2048;
constexpr int64_t kMostBlockPixels = 24;

// No inputs make the sum of so many products leave 32 bits.
constexpr int64_t kAlwaysSafeDepth = 511;

// One step: a group of a convolution, or all of a depthwise one.
class Plan {
 public:
  Plan(const Method& method, const QuantizedConvolution& layer, int64_t group)
      : method_(method),
        layer_(layer),
        channels_(layer.output_channels() / steps_of(method, layer)),
        group_(group),
        weights_(method.inputs == Taps ? layer.weights : patch_weights(layer, group)),
        octets_(octet_scales(layer, group * channels_, channels_)),
        depth_(method.padded_depth(narrow(layer.filter_size()))) {
    while (!octets_ && !parts_fit_words()) {
      parts_ += 1 + parts_ / 4;
      depth_ = method.padded_depth(narrow(divide_up(layer.filter_size(), parts_)));
    }
    parts_ = divide_up(layer.filter_size(), depth_);
    block_pixels_ = method.pixels * block_tiles();
  }

  static int64_t steps_of(const Method& method, const QuantizedConvolution& layer) {
    return method.inputs == Taps ? 1 : layer.groups;
  }

  Estimate estimate() const {
    static constexpr Rate kWideOutput{"int16 output that is requantised in 64 bits", 58, 47, 148};
    static constexpr Rate kWidePart{"part of the sum of such an output", 5.56, 5.36, 27.2};
    static constexpr Rate kBorderTap{"int16 tap, more, that is listed at the border", 2.59, 3.39, 9.16};
    static constexpr Rate kBorderRow{"row of such int16 taps", 26.2, 10.8, 29.6};
    const bool has_vectors = (method_.kernel.needs & device::kNeedsMve) != 0;
    const Rates& rates = *method_.rates;
    const int64_t pixels = output_pixels(layer_.window);
    const double tiles = divide_up(pixels, method_.pixels) * divide_up(channels_, method_.channels) * parts_;
    const double blocks = divide_up(pixels, block_pixels_);
    Estimate estimate{.scratch = sums_bytes() + block_bytes() + buffer_bytes()};
    if (method_.inputs != Taps)
      estimate.add(estimate_im2col(layer_, has_vectors ? InnerCopy::Vectors : InnerCopy::Words));
    estimate.add(rates.step, 1);
    estimate.add(rates.pixel, pixels);
    if (method_.inputs != Patch) estimate.add(rates.input, pixels * parts_ * depth_);
    if (method_.inputs == Taps) {
      const int64_t border = pixels - inner_pixels(layer_.window);
      estimate.add(kBorderTap, border * layer_.filter_size());
      estimate.add(kBorderRow, border * layer_.window.rows.kernel);
    }
    estimate.add(rates.octet, blocks * divide_up(channels_, kOctet) * parts_);
    estimate.add(rates.tile, tiles);
    estimate.add(rates.place, tiles * depth_);
    if (octets_) {
      estimate.add(rates.output, pixels * (has_vectors ? round_up(channels_, kOctet) : channels_));
    } else {
      estimate.add(kWideOutput, pixels * channels_);
      estimate.add(kWidePart, pixels * channels_ * parts_);
    }
    return estimate;
  }

  void emit(Builder& builder, const Operand& output) const {
    const int64_t first = group_ * channels_;
    const int64_t inputs = layer_.input_channels() / layer_.groups;
    const bool has_taps = method_.inputs == Taps;
    const Operand input =
        has_taps ? depthwise_input(builder, layer_) : sliced(layer_.input, 1, group_ * inputs, inputs);
    const device::Int16ConvParams params{
        .patches = has_taps ? device::PatchLayout{.sweep = sweep_of(layer_.window, channels_ * kElementBytes)}
                            : patch_layout(layer_),
        .depth = narrow(depth_),
        .parts = narrow(parts_),
        .is_wide = octets_ ? 0 : 1,
        .block_pixels = narrow(block_pixels_),
        .channels = narrow(channels_),
        .output_step = narrow(pixel_steps(output).pixel),
        .min = layer_.range.min,
        .max = layer_.range.max};
    StepDraft step(params);
    step.write(params.output, sliced(output, 1, first, channels_));
    step.write(params.sums, builder.scratch(sums_bytes()));
    if (block_bytes() != 0) step.write(params.block, builder.scratch(block_bytes()));
    if (buffer_bytes() != 0) step.write(params.buffer, builder.scratch(buffer_bytes()));
    step.read(params.input, input, has_taps ? tap_rules(input, output) : patch_rules(output));
    step.read(params.filters, builder.table(packed_filters()));
    step.read(params.scales, octets_ ? builder.table(*octets_) : builder.table(wide_scales(layer_, first, channels_)));
    step.macs = output_pixels(layer_.window) * std::ssize(weights_);
    builder.emit(method_.kernel, step);
  }

 private:
  bool parts_fit_words() const {
    const int64_t size = layer_.filter_size();
    for (int64_t channel = 0; channel < channels_; ++channel) {
      for (int64_t place = 0; place < size; place += depth_) {
        const auto part = std::span(weights_).subspan(channel * size + place, std::min(depth_, size - place));
        if (!sum_bounds(part).fits_bits(32)) return false;
      }
    }
    return true;
  }

  // Addresses take 8 bytes on the host.
  int64_t tile_bytes() const {
    if (method_.inputs == Patch) return 0;
    if (method_.inputs == Tiles) return parts_ * depth_ * method_.place_bytes;
    return depth_ * method_.pixels * (method_.kernel.native != nullptr ? device::kTapBytes : 4);
  }

  // The fewest that make as few blocks as the budget allows.
  int64_t block_tiles() const {
    if (method_.inputs == Patch || parts_ > 1) return 1;
    const int64_t larger = std::max(layer_.input.bytes(), layer_.output_type().bytes());
    const int64_t budget = std::clamp(larger / 8, kLeastBudget, kMostBudget);
    const int64_t most = std::clamp<int64_t>(budget / (tile_bytes() + method_.pixels * kPixelSumsBytes), 1,
                                             kMostBlockPixels / method_.pixels);
    const int64_t tiles = divide_up(output_pixels(layer_.window), method_.pixels);
    return divide_up(tiles, divide_up(tiles, most));
  }

  int64_t sums_bytes() const { return parts_ * block_pixels_ * kPixelSumsBytes; }

  int64_t block_bytes() const {
    return block_pixels_ / method_.pixels * tile_bytes() + (method_.inputs == Tiles ? kSpareBlockBytes : 0);
  }

  // What is read past a patch's end, and meets weights of 0.
  int64_t padding_bytes() const { return (parts_ * depth_ - layer_.filter_size()) * kElementBytes; }

  int64_t buffer_bytes() const {
    if (method_.inputs == Taps) return round_up(channels_, method_.channels) * kElementBytes;
    return im2col_bytes(layer_, 1) == 0 ? 0 : im2col_bytes(layer_, 1) + padding_bytes();
  }

  ReadRules patch_rules(const Operand& output) const {
    ReadRules rules = im2col_rules(layer_, output, method_.inputs == Patch ? 1 : 0);
    rules.overread += padding_bytes();
    return rules;
  }

  // Whole pixels apart, an octet overwrites only its own channels, whose sums are made by then.
  ReadRules tap_rules(const Operand& input, const Operand& output) const {
    const int64_t pixel = channels_ * kElementBytes;
    ReadRules rules{.overread = buffer_bytes() - pixel};
    if (!is_dense_image(output)) return rules;
    rules.lead = window_lead(layer_.window, pixel, pixel, block_pixels_);
    if ((output.offset - input.offset) % 4 == 0) {
      rules.exact_lead = round_up(window_lead(layer_.window, pixel, pixel, 0), std::lcm<int64_t>(pixel, 4));
    }
    return rules;
  }

  Bytes packed_filters() const {
    const int64_t size = layer_.filter_size();
    Bytes filters;
    const auto add_cell = [&](int64_t first_channel, int64_t first_place) {
      std::vector<int16_t> cell(method_.channels * method_.places);
      for (int32_t i = 0; i < std::min(method_.channels, channels_ - first_channel); ++i) {
        for (int32_t k = 0; k < std::min(method_.places, size - first_place); ++k) {
          cell[method_.index_in_cell(i, k)] = int16_t{weights_[(first_channel + i) * size + first_place + k]};
        }
      }
      for (const int16_t weight : cell) {
        for (int64_t byte = 0; byte < method_.weight_bytes; ++byte) filters.push_back(weight >> (8 * byte));
      }
    };
    for (int64_t octet = 0; octet < channels_; octet += kOctet) {
      for (int64_t part = 0; part < parts_ * depth_; part += depth_) {
        for (int64_t channel = octet; channel < std::min(octet + kOctet, channels_); channel += method_.channels) {
          for (int64_t place = part; place < part + depth_; place += method_.places) add_cell(channel, place);
        }
      }
    }
    return filters;
  }

  const Method& method_;
  const QuantizedConvolution& layer_;
  int64_t channels_;
  int64_t group_;
  std::vector<int8_t> weights_;  // [channel, place]
  std::optional<std::vector<device::OctetScales>> octets_;
  int64_t depth_;  // of a part
  int64_t parts_ = 1;
  int64_t block_pixels_ = 0;
};

}  // namespace

// A table of taps is never cut into parts. A tile must be more than half full.
bool Method::accepts(const QuantizedConvolution& layer, const KernelContext& context) const {
  if (!layer.rounds_once() || layer.macs() == 0 || !pixel_steps(context.output).is_uniform) return false;
  if (inputs == Taps) return is_depthwise(layer) && layer.filter_size() <= kAlwaysSafeDepth;
  return !is_depthwise(layer) && 2 * output_pixels(layer.window) > pixels;
}

Estimate Method::estimate(const QuantizedConvolution& layer, const Features& features) const {
  Estimate estimate;
  for (int64_t group = 0; group < Plan::steps_of(*this, layer); ++group) {
    estimate.add(Plan(*this, layer, group).estimate());
  }
  if (inputs == Taps) add_depthwise_input(estimate, layer, features);
  return estimate;
}

void Method::emit(Builder& builder, const QuantizedConvolution& layer, const Operand& output) const {
  for (int64_t group = 0; group < Plan::steps_of(*this, layer); ++group) {
    Plan(*this, layer, group).emit(builder, output);
  }
}

}  // namespace ptekit::int16
