// Samples images at coordinates that are data. Each coordinate becomes up to four weighted taps along its axis.
#pragma once

#include "runtime/kernel.h"

namespace ptekit::device {

// Both are numbered as in PyTorch.
enum class Interpolation : int32_t { Linear, Nearest, Cubic };
enum class GridPadding : int32_t { Zeros, Border, Reflection };

struct GridSampleParams {
  Address output;  // [batches, points, channels]
  Address input;   // [batches, rows, columns, channels]
  Address grid;    // [batches, points, 2]: x and y, from -1 to 1
  int32_t batches;
  int32_t points;
  int32_t rows;
  int32_t columns;
  int32_t channels;
  Interpolation interpolation;
  GridPadding padding;
  int32_t align_corners;
};

struct GridTaps {
  int32_t count;
  int32_t positions[4];  // -1 outside the image
  float weights[4];
};

inline float padded_coordinate(const GridSampleParams& params, float at, float size) {
  if (params.padding == GridPadding::Zeros) return at;
  if (params.padding == GridPadding::Reflection) {
    const float edge = params.align_corners != 0 ? 0 : -0.5F;
    const float span = params.align_corners != 0 ? size - 1 : size;
    const float phase = span > 0 ? __builtin_fmodf(__builtin_fabsf(at - edge), 2 * span) : 0;
    at = edge + (phase > span ? 2 * span - phase : phase);
  }
  return clamp(at, 0.0F, size - 1);
}

// Keys' cubic convolution, with PyTorch's coefficient.
PTEKIT_INLINE float cubic_weight(float distance) {
  constexpr float kA = -0.75F;
  if (distance <= 1) return ((kA + 2) * distance - (kA + 3)) * distance * distance + 1;
  return ((kA * distance - 5 * kA) * distance + 8 * kA) * distance - 4 * kA;
}

inline void find_grid_taps(const GridSampleParams& params, float coordinate, int32_t pixels, GridTaps& taps) {
  const auto size = static_cast<float>(pixels);
  float at = params.align_corners != 0 ? (coordinate + 1) / 2 * (size - 1) : ((coordinate + 1) * size - 1) / 2;
  const bool cubic = params.interpolation == Interpolation::Cubic;
  if (!cubic) at = padded_coordinate(params, at, size);
  if (params.interpolation == Interpolation::Nearest) at = __builtin_rintf(at);
  taps.count = cubic ? 4 : (params.interpolation == Interpolation::Linear ? 2 : 1);
  for (int32_t i = 0; i < taps.count; ++i) {
    float tap = __builtin_floorf(at) + static_cast<float>(cubic ? i - 1 : i);
    const float distance = __builtin_fabsf(at - tap);
    if (cubic) tap = padded_coordinate(params, tap, size);
    taps.weights[i] = cubic ? cubic_weight(distance) : 1 - distance;
    taps.positions[i] = tap >= 0 && tap < size ? min(static_cast<int32_t>(tap), pixels - 1) : -1;
  }
}

namespace scalar {

inline ptekit_status grid_sample(const GridSampleParams& params, Memory memory) {
  auto* output = memory.at<float>(params.output);
  const auto* grid = memory.at<const float>(params.grid);
  for (int32_t point = 0; point < params.batches * params.points; ++point, grid += 2, output += params.channels) {
    GridTaps columns;
    GridTaps rows;
    find_grid_taps(params, grid[0], params.columns, columns);
    find_grid_taps(params, grid[1], params.rows, rows);
    const float* image =
        memory.at<const float>(params.input) + point / params.points * params.rows * params.columns * params.channels;
    for (int32_t channel = 0; channel < params.channels; ++channel) {
      float sum = 0;
      for (int32_t y = 0; y < rows.count; ++y) {
        for (int32_t x = 0; x < columns.count; ++x) {
          if (rows.positions[y] < 0 || columns.positions[x] < 0) continue;
          const int32_t pixel = rows.positions[y] * params.columns + columns.positions[x];
          sum += rows.weights[y] * columns.weights[x] * image[pixel * params.channels + channel];
        }
      }
      output[channel] = sum;
    }
  }
  return PTEKIT_OK;
}

}  // namespace scalar
}  // namespace ptekit::device
