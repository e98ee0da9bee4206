// Float convolution on channels-last images, with no scratch memory. Weights are
// [kernel row, kernel column, input channel of the group, output channel], so a kernel row is one matrix product.
#pragma once

#include "kernels/scalar/product_tile.h"
#include "kernels/taps.h"

namespace ptekit::device {

struct FloatConvParams {
  Address output;
  Address input;
  Address weights;
  Address bias;
  int32_t has_bias;
  Window window;
  int32_t groups;
  int32_t group_inputs;
  int32_t group_outputs;
};

template <class T>
struct ConvOperands {
  PTEKIT_INLINE ConvOperands(const FloatConvParams& params, Memory memory)
      : output(memory.at<T>(params.output)),
        input(memory.at<const T>(params.input)),
        weights(memory.at<const T>(params.weights)),
        bias(params.has_bias != 0 ? memory.at<const T>(params.bias) : nullptr),
        inputs(params.groups * params.group_inputs),
        outputs(params.groups * params.group_outputs) {}

  PTEKIT_INLINE const T* bias_from(int32_t channel) const { return bias != nullptr ? bias + channel : nullptr; }

  T* output;  // the next pixel
  const T* input;
  const T* weights;
  const T* bias;
  int32_t inputs;  // channels
  int32_t outputs;
};

namespace scalar {

// Makes kTileRows pixels at once where their windows lie wholly between the left and right edges.
template <class T>
ptekit_status tiled_conv(const FloatConvParams& params, Memory memory) {
  ConvOperands<T> data(params, memory);
  const WindowAxis& across = params.window.columns;
  const bool taps_adjoin = params.groups == 1 && across.dilation == 1;
  for_each_window(params.window, [&](int32_t image, const TapRange& rows, int32_t x) {
    const TapRange columns = taps_at(across, x);
    const bool inside =
        columns.first == 0 && x + kTileRows <= across.output && taps_at(across, x + kTileRows - 1).end == across.kernel;
    const int32_t pixels = inside ? kTileRows : 1;
    const int32_t pixel_step = inside ? across.stride * data.inputs : 0;
    const int32_t run = taps_adjoin ? columns.end - columns.first : 1;
    for (int32_t group = 0; group < params.groups; ++group) {
      cover_with_tiles(pixels, params.group_outputs, [&](auto size, int32_t pixel, int32_t column) {
        const int32_t channel = group * params.group_outputs + column;
        const T* input = data.input + pixel * pixel_step + group * params.group_inputs;
        ProductTile<T, size.kRows, size.kColumns> tile(data.bias_from(channel));
        for (int32_t ky = rows.first; ky < rows.end; ++ky) {
          const int32_t row = image + (rows.origin + ky * params.window.rows.dilation) * across.input;
          for (int32_t kx = columns.first; kx < columns.end; kx += run) {
            tile.add(input + (row + columns.origin + kx * across.dilation) * data.inputs, pixel_step,
                     data.weights + (ky * across.kernel + kx) * params.group_inputs * data.outputs + channel,
                     data.outputs, run * params.group_inputs);
          }
        }
        tile.store(data.output + pixel * data.outputs + channel, data.outputs);
      });
    }
    data.output += pixels * data.outputs;
    return pixels;
  });
  return PTEKIT_OK;
}

// One input and one output per group.
inline ptekit_status float_depthwise(const FloatConvParams& params, Memory memory) {
  ConvOperands<float> data(params, memory);
  const WindowAxis& across = params.window.columns;
  const int32_t channels = params.groups;
  for_each_window(params.window, [&](int32_t image, const TapRange& rows, int32_t x) {
    const TapRange columns = taps_at(across, x);
    const auto compute = [&](auto size, int32_t channel) {
      float sums[size.kColumns];
      PTEKIT_UNROLL for (int i = 0; i < size.kColumns; ++i) sums[i] = data.bias != nullptr ? data.bias[channel + i] : 0;
      for (int32_t ky = rows.first; ky < rows.end; ++ky) {
        const int32_t row = image + (rows.origin + ky * params.window.rows.dilation) * across.input;
        for (int32_t kx = columns.first; kx < columns.end; ++kx) {
          const float* input = data.input + (row + columns.origin + kx * across.dilation) * channels + channel;
          const float* weights = data.weights + (ky * across.kernel + kx) * channels + channel;
          PTEKIT_UNROLL for (int i = 0; i < size.kColumns; ++i) sums[i] += input[i] * weights[i];
        }
      }
      PTEKIT_UNROLL for (int i = 0; i < size.kColumns; ++i)* data.output++ = sums[i];
    };
    int32_t channel = 0;
    for (; channel + 8 <= channels; channel += 8) compute(TileSize<1, 8>{}, channel);
    for (; channel < channels; ++channel) compute(TileSize<1, 1>{}, channel);
    return 1;
  });
  return PTEKIT_OK;
}

// The input position that tap k of a transposed convolution carries to `output`, or -1.
PTEKIT_INLINE int32_t transposed_source(const WindowAxis& axis, int32_t output, int32_t k) {
  const int32_t spread = output + axis.pad - k * axis.dilation;
  return spread >= 0 && spread % axis.stride == 0 && spread / axis.stride < axis.input ? spread / axis.stride : -1;
}

template <class T>
ptekit_status tiled_transposed_conv(const FloatConvParams& params, Memory memory) {
  ConvOperands<T> data(params, memory);
  const WindowAxis& down = params.window.rows;
  const WindowAxis& across = params.window.columns;
  for (int32_t line = 0; line < params.window.batches * down.output; ++line) {
    for (int32_t x = 0; x < across.output; ++x, data.output += data.outputs) {
      for (int32_t channel = 0; channel < data.outputs; ++channel)
        data.output[channel] = data.bias != nullptr ? data.bias[channel] : 0;
      for (int32_t tap = 0; tap < down.kernel * across.kernel; ++tap) {
        const int32_t row = transposed_source(down, line % down.output, tap / across.kernel);
        const int32_t column = transposed_source(across, x, tap % across.kernel);
        if (row < 0 || column < 0) continue;
        const T* input = data.input + ((line / down.output * down.input + row) * across.input + column) * data.inputs;
        const T* weights = data.weights + tap * params.group_inputs * data.outputs;
        for (int32_t group = 0; group < params.groups; ++group) {
          cover_with_tiles(1, params.group_outputs, [&](auto size, int32_t, int32_t member) {
            const int32_t channel = group * params.group_outputs + member;
            ProductTile<T, 1, size.kColumns> tile(data.output + channel);
            tile.add(input + group * params.group_inputs, 0, weights + channel, data.outputs, params.group_inputs);
            tile.store(data.output + channel, 0);
          });
        }
      }
    }
  }
  return PTEKIT_OK;
}

}  // namespace scalar
}  // namespace ptekit::device
