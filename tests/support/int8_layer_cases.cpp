// The cases with sums: convolution, matrix products and pooling.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/int8_cases.h"

namespace ptekit::testing {
namespace {

Ints ints_of(const Pair& pair) { return {pair[0], pair[1]}; }

std::string pair_text(const Pair& pair) { return fmt::format("{}x{}", pair[0], pair[1]); }

TensorType int8_image(int64_t batches, int64_t channels, const Pair& size) {
  return {DType::Int8, {batches, channels, size[0], size[1]}, channels_last_order()};
}

Array int32_vector(const std::vector<int32_t>& values) {
  return array_of(contiguous_type(DType::Int32, {std::ssize(values)}), values);
}

Pair convolved_size(const ConvolutionCase& layer) {
  Pair size;
  for (size_t i = 0; i < 2; ++i) {
    const int64_t lost = (layer.kernel[i] - 1) * layer.dilation[i] - 2 * layer.padding[i];
    size[i] = layer.transposed ? (layer.image[i] - 1) * layer.stride[i] + lost + 1
                               : (layer.image[i] - lost - 1) / layer.stride[i] + 1;
  }
  return size;
}

// Visits each tap of each window: from the output for a convolution, from the input for a transposed one.
std::vector<int64_t> convolution_sums(const ConvolutionCase& layer, const std::vector<int8_t>& image, int64_t zero,
                                      const std::vector<int8_t>& weights) {
  const Pair size = convolved_size(layer);
  const Pair& anchors = layer.transposed ? layer.image : size;
  const Pair& reached = layer.transposed ? size : layer.image;
  const int64_t taps = layer.kernel[0] * layer.kernel[1];
  const int64_t depth = layer.inputs / layer.groups;
  std::vector<int64_t> sums(layer.batches * size[0] * size[1] * layer.outputs);
  for (int64_t anchor = 0; anchor < layer.batches * anchors[0] * anchors[1]; ++anchor) {
    for (int64_t tap = 0; tap < taps; ++tap) {
      const int64_t y = anchor / anchors[1] % anchors[0] * layer.stride[0] - layer.padding[0] +
                        tap / layer.kernel[1] * layer.dilation[0];
      const int64_t x =
          anchor % anchors[1] * layer.stride[1] - layer.padding[1] + tap % layer.kernel[1] * layer.dilation[1];
      if (y < 0 || y >= reached[0] || x < 0 || x >= reached[1]) continue;
      const int64_t other = (anchor / (anchors[0] * anchors[1]) * reached[0] + y) * reached[1] + x;
      for (int64_t out = 0; out < layer.outputs; ++out) {
        const int8_t* pixel =
            &image[(layer.transposed ? anchor : other) * layer.inputs + out / (layer.outputs / layer.groups) * depth];
        int64_t& sum = sums[(layer.transposed ? other : anchor) * layer.outputs + out];
        for (int64_t i = 0; i < depth; ++i) sum += (pixel[i] - zero) * weights[(out * taps + tap) * depth + i];
      }
    }
  }
  return sums;
}

void plant_extremes(Random& random, Rarity rarity, Bytes& image, Bytes& weights) {
  constexpr uint8_t kLowest = 0x80;
  constexpr uint8_t kHighest = 0x7f;
  if (rarity != Rarity::LowestRun && rarity != Rarity::Extremes) return;
  for (uint8_t& value : image) value = random.one_in(4) ? kHighest : kLowest;
  if (rarity == Rarity::Extremes) {
    for (uint8_t& value : weights) value = random.pick({kLowest, kHighest});
    return;
  }
  for (int64_t runs = std::ssize(weights) / 600; runs > 0; --runs) {
    std::fill_n(weights.begin() + random.between(0, std::ssize(weights) - 3), 3, kLowest);
  }
}

Pair pooled_size(const PoolingCase& layer) {
  Pair size;
  for (size_t i = 0; i < 2; ++i) {
    const int64_t room = layer.image[i] + 2 * layer.padding[i] - layer.kernel[i];
    size[i] = room / layer.stride[i] + 1;
    const bool starts_inside = size[i] * layer.stride[i] < layer.image[i] + layer.padding[i];
    if (layer.ceil_mode && room % layer.stride[i] != 0 && starts_inside) ++size[i];
  }
  return size;
}

}  // namespace

void Int8Cases::convolution(const ConvolutionCase& layer) {
  begin(fmt::format("{}conv {}x{} channels {}>{}/{} kernel {} stride {} dilation {} padding {}",
                    layer.transposed ? "transposed " : "", layer.batches, pair_text(layer.image), layer.inputs,
                    layer.outputs, layer.groups, pair_text(layer.kernel), pair_text(layer.stride),
                    pair_text(layer.dilation), pair_text(layer.padding)));
  Array image = random_.bytes(int8_image(layer.batches, layer.inputs, layer.image));
  Array weights = random_.bytes(
      contiguous_type(DType::Int8, {layer.outputs, layer.kernel[0], layer.kernel[1], layer.inputs / layer.groups}));
  plant_extremes(random_, layer.rarity, image.data, weights.data);
  const int64_t zero = zero_point();
  const Range out = range();
  const bool has_bias = !random_.one_in(6);
  const bool has_odd_scales = layer.rarity == Rarity::None && random_.one_in(8);
  std::vector<int32_t> bias;
  std::vector<int32_t> multipliers;
  std::vector<int32_t> shifts;
  for (int64_t i = 0; i < layer.outputs; ++i) {
    Scale scale = scale_for_sum_of(weights.type.elements() / layer.outputs);
    if (has_odd_scales) scale = random_.pick<Scale>({scale, {0, 0}, scale_of(0.7), scale_of(1.3), scale_of(0x1.8p-31)});
    bias.push_back(has_bias ? random_.between(-9000, 9000) : 0);
    if (layer.rarity == Rarity::DeadChannels && random_.one_in(3)) scale = {0, 0};
    if (layer.rarity == Rarity::LargeSums && has_bias) {
      scale.shift = -random_.between(8, 31);
      bias.back() = random_.between(-127, 127) * (int64_t{1} << std::min<int64_t>(-scale.shift, 23));
    }
    multipliers.push_back(scale.multiplier);
    shifts.push_back(scale.shift);
  }

  std::vector<int8_t> expected;
  for (const int64_t sum :
       convolution_sums(layer, elements_of<int8_t>(image.data), zero, elements_of<int8_t>(weights.data))) {
    const size_t channel = expected.size() % layer.outputs;
    expected.push_back(requantized(sum + bias[channel], {multipliers[channel], shifts[channel]}, out));
  }

  const bool depthwise = !layer.transposed && layer.groups == layer.inputs;
  if (depthwise) {
    weights = {contiguous_type(DType::Int8, {1, layer.kernel[0], layer.kernel[1], layer.outputs}),
               reordered(weights, {3, 1, 2, 0}).data};
  }
  std::vector<Argument> arguments = {input(image), builder_.constant(weights),
                                     has_bias ? Argument(builder_.constant(int32_vector(bias))) : None{},
                                     ints_of(layer.stride), ints_of(layer.padding)};
  if (layer.transposed) arguments.emplace_back(Ints{0, 0});
  arguments.emplace_back(ints_of(layer.dilation));
  if (depthwise) arguments.emplace_back(layer.outputs / layer.inputs);
  arguments.insert(arguments.end(), {-zero, out.zero_point, builder_.constant(int32_vector(multipliers)),
                                     builder_.constant(int32_vector(shifts)), out.min, out.max});
  if (random_.one_in(2)) {  // the argument lists of ExecuTorch 1.4
    arguments.insert(arguments.end(), layer.transposed ? 2 : 1, builder_.planned(contiguous_type(DType::UInt8, {64})));
  }
  const char* kind = layer.transposed ? "transpose_" : "";
  finish(fmt::format("quantized_{}conv2d", depthwise ? "depthwise_" : kind), arguments,
         array_of(int8_image(layer.batches, layer.outputs, convolved_size(layer)), expected));
}

void Int8Cases::linear(int64_t rows, int64_t inputs, int64_t outputs) {
  begin(fmt::format("linear {}x{}>{}", rows, inputs, outputs));
  const Array x = random_.bytes(contiguous_type(DType::Int8, {rows, inputs}));
  const Array weights = random_.bytes(contiguous_type(DType::Int8, {outputs, inputs}));
  const std::vector<int8_t> w = elements_of<int8_t>(weights.data);
  const int64_t zero = zero_point();
  const Scale scale = scale_for_sum_of(inputs);
  const Range out = range();
  std::vector<int32_t> bias(outputs);
  for (int32_t& value : bias) value = random_.between(-9000, 9000);

  std::vector<int8_t> expected;
  for (const int64_t sum : convolution_sums({.image = {1, rows}, .inputs = inputs, .outputs = outputs},
                                            elements_of<int8_t>(x.data), zero, w)) {
    expected.push_back(requantized(sum + bias[expected.size() % outputs], scale, out));
  }

  const bool exported_for_helium = random_.one_in(2);
  for (size_t i = 0; exported_for_helium && i < w.size(); ++i) bias[i / inputs] -= zero * w[i];
  const Argument sums = builder_.constant(int32_vector(bias));
  finish(
      "quantized_linear",
      {input(x), builder_.constant(weights), exported_for_helium ? None{} : sums, exported_for_helium ? sums : None{},
       -zero, int64_t{0}, out.zero_point, Ints{scale.multiplier}, Ints{scale.shift}, out.max, out.min},
      array_of(contiguous_type(DType::Int8, {rows, outputs}), expected));
}

void Int8Cases::batch_matmul(int64_t batches, int64_t rows, int64_t depth, int64_t columns) {
  begin(fmt::format("batch matmul {}x{}x{}x{}", batches, rows, depth, columns));
  const Array left = random_.bytes(contiguous_type(DType::Int8, {batches, rows, depth}));
  const Array right = random_.bytes(contiguous_type(DType::Int8, {batches, columns, depth}));
  const int64_t left_zero = zero_point();
  const int64_t right_zero = zero_point();
  const Scale scale = scale_for_sum_of(depth * depth);
  const Range out = {zero_point(), INT8_MIN, INT8_MAX};

  std::vector<int8_t> expected;
  for (int64_t i = 0; i < batches * rows * columns; ++i) {
    int64_t sum = 0;
    for (int64_t k = 0; k < depth; ++k) {
      sum += (static_cast<int8_t>(left.data[i / columns * depth + k]) - left_zero) *
             (static_cast<int8_t>(right.data[(i / (rows * columns) * columns + i % columns) * depth + k]) - right_zero);
    }
    expected.push_back(requantized(sum, scale, out));
  }
  finish("quantized_batch_matmul",
         {input(left), -left_zero, input(right), -right_zero, out.zero_point, scale.multiplier, scale.shift},
         array_of(contiguous_type(DType::Int8, {batches, rows, columns}), expected));
}

void Int8Cases::pooling(const PoolingCase& layer) {
  begin(fmt::format("{} pool {}x{}x{} kernel {} stride {} padding {} ceil {}", layer.average ? "average" : "max",
                    layer.batches, pair_text(layer.image), layer.channels, pair_text(layer.kernel),
                    pair_text(layer.stride), pair_text(layer.padding), layer.ceil_mode));
  const Array image = random_.bytes(int8_image(layer.batches, layer.channels, layer.image));
  const Pair size = pooled_size(layer);
  const Range out = range();

  std::vector<int8_t> expected;
  for (int64_t i = 0; i < layer.batches * size[0] * size[1] * layer.channels; ++i) {
    const int64_t pixel = i / layer.channels;
    std::vector<int64_t> window;
    for (int64_t tap = 0; tap < layer.kernel[0] * layer.kernel[1]; ++tap) {
      const int64_t y = pixel / size[1] % size[0] * layer.stride[0] - layer.padding[0] + tap / layer.kernel[1];
      const int64_t x = pixel % size[1] * layer.stride[1] - layer.padding[1] + tap % layer.kernel[1];
      if (y < 0 || y >= layer.image[0] || x < 0 || x >= layer.image[1]) continue;
      const int64_t source = (pixel / (size[0] * size[1]) * layer.image[0] + y) * layer.image[1] + x;
      window.push_back(static_cast<int8_t>(image.data[source * layer.channels + i % layer.channels]));
    }
    const double mean = std::accumulate(window.begin(), window.end(), 0.0) / static_cast<double>(window.size());
    expected.push_back(layer.average ? std::lround(mean) : std::clamp(std::ranges::max(window), out.min, out.max));
  }

  std::vector<Argument> arguments = {input(image), ints_of(layer.kernel), ints_of(layer.stride),
                                     ints_of(layer.padding)};
  if (layer.average) {
    const int64_t minor_release = layer.ceil_mode ? 5 : random_.between(3, 5);
    if (minor_release >= 5) arguments.emplace_back(layer.ceil_mode);
    arguments.insert(arguments.end(), {out.zero_point, int64_t{1} << 30, int64_t{-4}});
    if (minor_release >= 4) arguments.emplace_back(builder_.planned(contiguous_type(DType::UInt8, {0})));
  } else {
    arguments.insert(arguments.end(), {Ints{1, 1}, layer.ceil_mode, out.zero_point, out.zero_point, out.min, out.max});
  }
  finish(layer.average ? "quantized_avg_pool2d" : "quantized_max_pool2d", arguments,
         array_of(int8_image(layer.batches, layer.channels, size), expected));
}

}  // namespace ptekit::testing
