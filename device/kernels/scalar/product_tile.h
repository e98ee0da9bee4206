// A block of a matrix product, held in registers. Float convolutions and matrix products are made of it.
//
// It multiplies and then adds. A fused multiply-add is one instruction fewer, but takes 3 cycles on a Cortex-M4 where
// the pair takes 2, and would round otherwise than a core without an FPU. Integers use an unsigned T, which wraps.
//
// Per MAC on a Cortex-M4 (2 cycles a load, 3 a branch), the loop of a 4x4 tile is 2.7 instructions and 3.3 cycles, and
// that of a 1x4 tile 4 instructions and 5.8 cycles.
#pragma once

#include "kernels/element.h"

namespace ptekit::device {

constexpr int kTileRows = 4;
constexpr int kTileColumns = 4;

template <class T, int kRows, int kColumns>
class ProductTile {
 public:
  // `bias` has a value per column, or is null.
  PTEKIT_INLINE explicit ProductTile(const T* bias) {
    PTEKIT_UNROLL for (int column = 0; column < kColumns; ++column) {
      const T start = bias != nullptr ? bias[column] : 0;
      PTEKIT_UNROLL for (int row = 0; row < kRows; ++row) sums_[row][column] = start;
    }
  }

  // Adds left[row * left_step + k] * right[k * right_step + column] for each k below `depth`, which is at least 1.
  template <class Right>
  PTEKIT_INLINE void add(const T* left, int32_t left_step, const Right* right, int32_t right_step, int32_t depth) {
    const T* rows[kRows];
    PTEKIT_UNROLL for (int row = 0; row < kRows; ++row) rows[row] = left + row * left_step;
    const T* const end = left + depth;
    do {
      PTEKIT_UNROLL for (int row = 0; row < kRows; ++row) {
        const T value = *rows[row]++;
        PTEKIT_UNROLL for (int column = 0; column < kColumns; ++column) {
          sums_[row][column] += value * static_cast<T>(right[column]);
        }
      }
      right += right_step;
    } while (rows[0] != end);
  }

  PTEKIT_INLINE void store(T* output, int32_t row_step) const {
    PTEKIT_UNROLL for (int row = 0; row < kRows; ++row) {
      PTEKIT_UNROLL for (int column = 0; column < kColumns; ++column) output[row * row_step + column] =
          sums_[row][column];
    }
  }

 private:
  T sums_[kRows][kColumns];
};

template <int kTall, int kWide>
struct TileSize {
  static constexpr int kRows = kTall;
  static constexpr int kColumns = kWide;
};

// Covers a strip of 1 or kTileRows rows by calling `compute(TileSize, row, column)`.
template <class Compute>
PTEKIT_INLINE void cover_with_tiles(int32_t rows, int32_t columns, Compute compute) {
  int32_t column = 0;
  for (; column + kTileColumns <= columns; column += kTileColumns) {
    if (rows == 1) {
      compute(TileSize<1, kTileColumns>{}, 0, column);
    } else {
      compute(TileSize<kTileRows, kTileColumns>{}, 0, column);
    }
  }
  for (; column < columns; ++column) {
    for (int32_t row = 0; row < rows; ++row) compute(TileSize<1, 1>{}, row, column);
  }
}

}  // namespace ptekit::device
