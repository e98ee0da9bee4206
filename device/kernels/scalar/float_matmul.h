// Batched matrix products. Each matrix has adjacent elements along its rows; steps are in elements.
#pragma once

#include "kernels/scalar/product_tile.h"

namespace ptekit::device {

struct MatrixOperand {
  Address start;
  int32_t batch_step;
  int32_t row_step;
};

struct FloatMatmulParams {
  Address output;  // dense
  MatrixOperand left;
  MatrixOperand right;
  Address bias;  // per column
  int32_t has_bias;
  int32_t batches;
  int32_t rows;
  int32_t depth;
  int32_t columns;
};

namespace scalar {

template <class T, class Right>
ptekit_status tiled_matmul(const FloatMatmulParams& params, Memory memory) {
  auto* output = memory.at<T>(params.output);
  const T* bias = params.has_bias != 0 ? memory.at<const T>(params.bias) : nullptr;
  for (int32_t batch = 0; batch < params.batches; ++batch) {
    const T* left = memory.at<const T>(params.left.start) + batch * params.left.batch_step;
    const Right* right = memory.at<const Right>(params.right.start) + batch * params.right.batch_step;
    for (int32_t top = 0; top < params.rows;) {
      const int32_t rows = top + kTileRows <= params.rows ? kTileRows : 1;
      cover_with_tiles(rows, params.columns, [&](auto size, int32_t row, int32_t column) {
        ProductTile<T, size.kRows, size.kColumns> tile(bias != nullptr ? bias + column : nullptr);
        tile.add(left + (top + row) * params.left.row_step, params.left.row_step, right + column, params.right.row_step,
                 params.depth);
        tile.store(output + row * params.columns + column, params.columns);
      });
      top += rows;
      output += rows * params.columns;
    }
  }
  return PTEKIT_OK;
}

}  // namespace scalar
}  // namespace ptekit::device
