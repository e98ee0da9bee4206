// Lets a depthwise kernel treat every window alike, whatever its size and wherever it lies.
//
// A table holds the distance from the window's corner to each tap, row by row. A tap in the padding leads to a pixel
// of zero points instead. Away from the border, the table stays as it is.
#pragma once

#include "kernels/bytes.h"
#include "kernels/sweep.h"

namespace ptekit::device {

struct TapLayout {
  Sweep sweep;
  Address scratch;   // `slots` times kTapBytes, then a pixel in whole words
  int32_t slots;     // at least as many as there are taps; the others lead to any readable pixel
  uint32_t padding;  // the input's zero point, in every byte
};

// Wide enough for the host too, and with no more alignment than scratch has.
using TapDistance __attribute__((aligned(4))) = uintptr_t;
constexpr int32_t kTapBytes = 8;

class TapTable {
 public:
  PTEKIT_INLINE TapTable(const TapLayout& layout, const int8_t* input, Memory memory)
      : layout_(layout),
        at_(layout.sweep, input),
        table_(reinterpret_cast<TapDistance*>(memory.at<int8_t>(layout.scratch))),
        end_(table_ + layout.slots) {
    fill_loosely(reinterpret_cast<int8_t*>(end_), layout.padding, layout.sweep.columns.bytes);
  }

  PTEKIT_INLINE const TapDistance* begin() const { return table_; }
  PTEKIT_INLINE const TapDistance* end() const { return end_; }

  // Sets the table for the next pixel, and returns its corner.
  PTEKIT_INLINE uintptr_t next() {
    const uintptr_t corner = at_.corner(layout_.sweep);
    const bool inside = at_.is_inside(layout_.sweep);
    if (!inside || !was_inside_) fill_table(corner, inside);
    was_inside_ = inside;
    at_.advance(layout_.sweep);
    return corner;
  }

 private:
  PTEKIT_NOINLINE void fill_table(uintptr_t corner, bool inside) {
    const SweepAxis rows = layout_.sweep.rows;
    const SweepAxis columns = layout_.sweep.columns;
    const uintptr_t to_padding = reinterpret_cast<uintptr_t>(end_) - corner;
    TapDistance* slot = table_;
    for (int32_t row = 0; row < rows.kernel; ++row) {
      const uint32_t down = row * rows.dilation;
      const uint32_t width = at_.top + down < rows.input ? columns.input : 0;
      uintptr_t distance = uintptr_t{down} * rows.bytes;
      uint32_t x = at_.left;
      const TapDistance* const row_end = slot + columns.kernel;
      do {
        *slot++ = x < width ? distance : to_padding;
        x += columns.dilation;
        distance += static_cast<uintptr_t>(columns.dilation) * columns.bytes;
      } while (slot != row_end);
    }
    // A table that is kept must not point at anything that stays behind as the window moves.
    while (slot != end_) *slot++ = inside ? 0 : to_padding;
  }

  const TapLayout& layout_;
  SweepCursor at_;
  TapDistance* table_;
  TapDistance* end_;
  bool was_inside_ = false;
};

}  // namespace ptekit::device
