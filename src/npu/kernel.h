// The window that a convolution or pooling slides over its input.
//
// No register holds the input's height or width. They follow from the output's, the kernel and the padding.
#pragma once

#include "npu/machine.h"

namespace ptekit::npu {

struct KernelAxis {
  int taps = 1;
  int stride = 1;
  int dilation = 1;
  int padding = 0;  // before the input
  int input = 0;    // after upscaling, without padding
  bool is_padded = false;

  // Where a tap falls in the input. It is on the padding unless covers() says otherwise.
  int position(int output, int tap) const { return output * stride + tap * dilation - padding; }
  bool covers(int position) const { return position >= 0 && position < input; }
};

struct Kernel {
  KernelAxis y;
  KernelAxis x;

  int64_t taps() const { return int64_t{y.taps} * x.taps; }

  // Calls visit(tap, channels) for each tap that falls on the input. Taps are numbered row by row.
  template <class Visit>
  void for_each_tap(const Volume& input, int output_y, int output_x, Visit visit) const {
    for (int tap_y = 0; tap_y < y.taps; ++tap_y) {
      const int row = y.position(output_y, tap_y);
      if (!y.covers(row)) continue;
      for (int tap_x = 0; tap_x < x.taps; ++tap_x) {
        const int column = x.position(output_x, tap_x);
        if (x.covers(column)) visit(int64_t{tap_y} * x.taps + tap_x, input.at(row, column));
      }
    }
  }
};

Kernel read_kernel(const Machine& machine);

// The part of the IFM that the kernel passes over, upscaled if the registers say so.
Volume read_kernel_input(Machine& machine, const Kernel& kernel, int depth);

}  // namespace ptekit::npu
