// Float matrix products and convolutions with eight or more columns, on the parameters and layouts of the scalar ones.
// Lanes are columns, and each element of the left matrix multiplies them from a general register.
#pragma once

#include "kernels/helium/floats.h"
#include "kernels/scalar/float_conv.h"
#include "kernels/scalar/float_matmul.h"

namespace ptekit::device::helium {

constexpr int32_t kFloatTileRows = 3;
constexpr int32_t kFloatTileColumns = 8;

#ifdef PTEKIT_HAS_MVE_FLOAT

// A loop over products whose results are added up. Steps are in elements.
struct ProductLoop {
  int32_t count;
  int32_t left_step;
  int32_t right_step;
};

struct Products {
  float* output;
  const float* left;
  const float* right;
  const float* bias;  // or null
  int32_t output_row_step;
  int32_t left_row_step;
  int32_t right_row_step;
  int32_t columns;
  int32_t depth;  // at least 1
  ProductLoop outer;
  ProductLoop inner;
};

// 3 rows of 8 columns: 0.54 instructions and 0.58 cycles per MAC.
PTEKIT_INLINE void add_product(Floats (&sums)[3][2], const float* left, const float* right, const Products& job) {
  const float* second = left + job.left_row_step;
  const float* third = second + job.left_row_step;
  asm(R"(
      dls         lr, %[depth]
  1:  ldr         r4, [%[left]], #4
      vldrw.32    q0, [%[right]]
      vfma.f32    %q[a0], q0, r4
      vldrw.32    q1, [%[right], #16]
      vfma.f32    %q[a1], q1, r4
      ldr         r4, [%[second]], #4
      vfma.f32    %q[b0], q0, r4
      ldr         r5, [%[third]], #4
      vfma.f32    %q[b1], q1, r4
      add         %[right], %[step]
      vfma.f32    %q[c0], q0, r5
      vfma.f32    %q[c1], q1, r5
      le          lr, 1b)"
      : [a0] "+w"(sums[0][0]), [a1] "+w"(sums[0][1]), [b0] "+w"(sums[1][0]), [b1] "+w"(sums[1][1]),
        [c0] "+w"(sums[2][0]), [c1] "+w"(sums[2][1]), [left] "+&r"(left), [second] "+&r"(second), [third] "+&r"(third),
        [right] "+&r"(right)
      : [depth] "r"(job.depth), [step] "r"(4 * job.right_row_step)
      : "r4", "r5", "lr", "memory", "q0", "q1");
}

// 1 row of 8 columns: 0.88 instructions and cycles per MAC.
PTEKIT_INLINE void add_product(Floats (&sums)[1][2], const float* left, const float* right, const Products& job) {
  asm(R"(
      dls         lr, %[depth]
  1:  ldr         r4, [%[left]], #4
      vldrw.32    q0, [%[right]]
      vfma.f32    %q[a0], q0, r4
      vldrw.32    q1, [%[right], #16]
      add         %[right], %[step]
      vfma.f32    %q[a1], q1, r4
      le          lr, 1b)"
      : [a0] "+w"(sums[0][0]), [a1] "+w"(sums[0][1]), [left] "+&r"(left), [right] "+&r"(right)
      : [depth] "r"(job.depth), [step] "r"(4 * job.right_row_step)
      : "r4", "lr", "memory", "q0", "q1");
}

template <int kRows>
PTEKIT_NOINLINE void multiply_rows(const Products& job) {
  for (int32_t next = 0; next < job.columns; next += kFloatTileColumns) {
    const int32_t column = fitted_start(next, kFloatTileColumns, job.columns);
    Floats sums[kRows][2];
    PTEKIT_UNROLL for (int half = 0; half < 2; ++half) {
      const Floats bias = job.bias != nullptr ? load(job.bias + column + 4 * half) : splat(0);
      PTEKIT_UNROLL for (int row = 0; row < kRows; ++row) sums[row][half] = bias;
    }
    for (int32_t i = 0; i < job.outer.count; ++i) {
      const float* left = job.left + i * job.outer.left_step;
      const float* right = job.right + i * job.outer.right_step + column;
      for (int32_t j = job.inner.count; j > 0; --j, left += job.inner.left_step, right += job.inner.right_step) {
        add_product(sums, left, right, job);
      }
    }
    PTEKIT_UNROLL for (int row = 0; row < kRows; ++row) {
      store(job.output + row * job.output_row_step + column, sums[row][0]);
      store(job.output + row * job.output_row_step + column + 4, sums[row][1]);
    }
  }
}

// Makes a tile's rows if there are `available` enough, else one. Returns how many it made.
PTEKIT_INLINE int32_t multiply_some_rows(const Products& job, int32_t available) {
  if (available < kFloatTileRows) {
    multiply_rows<1>(job);
    return 1;
  }
  multiply_rows<kFloatTileRows>(job);
  return kFloatTileRows;
}

inline ptekit_status float_matmul(const FloatMatmulParams& params, Memory memory) {
  Products job;
  job.output = memory.at<float>(params.output);
  job.bias = params.has_bias != 0 ? memory.at<const float>(params.bias) : nullptr;
  job.output_row_step = job.columns = params.columns;
  job.left_row_step = params.left.row_step;
  job.right_row_step = params.right.row_step;
  job.depth = params.depth;
  job.outer = job.inner = {1, 0, 0};
  for (int32_t batch = 0; batch < params.batches; ++batch) {
    job.left = memory.at<const float>(params.left.start) + batch * params.left.batch_step;
    job.right = memory.at<const float>(params.right.start) + batch * params.right.batch_step;
    for (int32_t left = params.rows; left > 0;) {
      const int32_t rows = multiply_some_rows(job, left);
      left -= rows;
      job.left += rows * job.left_row_step;
      job.output += rows * job.output_row_step;
    }
  }
  return PTEKIT_OK;
}

// The taps of one window, as products of one row of weights each.
PTEKIT_INLINE void aim_at_window(Products& job, const FloatConvParams& params, const ConvOperands<float>& data,
                                 int32_t image, const TapRange& rows, const TapRange& columns) {
  const WindowAxis& down = params.window.rows;
  const WindowAxis& across = params.window.columns;
  const int32_t tap_weights = params.group_inputs * data.outputs;
  const int32_t row = image + (rows.origin + rows.first * down.dilation) * across.input;
  job.left = data.input + (row + columns.origin + columns.first * across.dilation) * data.inputs;
  job.right = data.weights + (rows.first * across.kernel + columns.first) * tap_weights;
  job.outer = {rows.end - rows.first, down.dilation * across.input * data.inputs, across.kernel * tap_weights};
  job.inner = {columns.end - columns.first, across.dilation * data.inputs, tap_weights};
}

inline ptekit_status float_conv(const FloatConvParams& params, Memory memory) {
  ConvOperands<float> data(params, memory);
  const WindowAxis& across = params.window.columns;
  const int32_t first_cut = first_window_past_input(across);
  Products job;
  job.output_row_step = job.right_row_step = data.outputs;
  job.left_row_step = across.stride * data.inputs;
  job.columns = params.group_outputs;
  for_each_window(params.window, [&](int32_t image, const TapRange& rows, int32_t x) {
    const TapRange columns = taps_at(across, x);
    aim_at_window(job, params, data, image, rows, columns);
    job.depth = params.group_inputs;
    if (job.inner.left_step == job.depth && job.inner.count > 1) {
      job.depth *= job.inner.count;
      job.inner.count = 1;
    }
    int32_t pixels = 1;
    for (int32_t channel = 0; channel < data.outputs; channel += job.columns) {
      job.output = data.output + channel;
      job.bias = data.bias_from(channel);
      pixels = multiply_some_rows(job, columns.first == 0 ? first_cut - x : 1);
      job.left += params.group_inputs;
      job.right += job.columns;
    }
    data.output += pixels * data.outputs;
    return pixels;
  });
  return PTEKIT_OK;
}

// A tap of 8 channels takes 9 instructions and 9 cycles.
inline ptekit_status float_depthwise(const FloatConvParams& params, Memory memory) {
  ConvOperands<float> data(params, memory);
  for_each_window(params.window, [&](int32_t image, const TapRange& rows, int32_t x) {
    Products job;
    aim_at_window(job, params, data, image, rows, taps_at(params.window.columns, x));
    for (int32_t next = 0; next < data.outputs; next += kFloatTileColumns) {
      const int32_t channel = fitted_start(next, kFloatTileColumns, data.outputs);
      Floats low = data.bias != nullptr ? load(data.bias + channel) : splat(0);
      Floats high = data.bias != nullptr ? load(data.bias + channel + 4) : low;
      for (int32_t i = 0; i < job.outer.count && job.inner.count > 0; ++i) {
        const float* input = job.left + i * job.outer.left_step + channel;
        const float* weights = job.right + i * job.outer.right_step + channel;
        asm(R"(
            dls         lr, %[taps]
        1:  vldrw.32    q0, [%[input]]
            vldrw.32    q1, [%[weights]]
            vfma.f32    %q[low], q0, q1
            vldrw.32    q0, [%[input], #16]
            add         %[input], %[input_step]
            vldrw.32    q1, [%[weights], #16]
            add         %[weights], %[weight_step]
            vfma.f32    %q[high], q0, q1
            le          lr, 1b)"
            : [low] "+w"(low), [high] "+w"(high), [input] "+&r"(input), [weights] "+&r"(weights)
            : [taps] "r"(job.inner.count), [input_step] "r"(4 * job.inner.left_step),
              [weight_step] "r"(4 * job.inner.right_step)
            : "lr", "memory", "q0", "q1");
      }
      store(data.output + channel, low);
      store(data.output + channel + 4, high);
    }
    data.output += data.outputs;
    return 1;
  });
  return PTEKIT_OK;
}

#endif

}  // namespace ptekit::device::helium
