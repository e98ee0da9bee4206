#include "npu/kernel.h"

#include <algorithm>

#include "npu/faults.h"
#include "npu/feature_map.h"

namespace ptekit::npu {
namespace {

// `axis` is 0 for x and 1 for y, which is how their bits are ordered in KERNEL_STRIDE.
KernelAxis read_kernel_axis(const StreamRegisters& registers, int axis, Reg before, Reg after) {
  const int span = registers.size(Reg::KernelWidth + axis);
  const int stride =
      1 + registers.field(Reg::KernelStride, axis, 1) + 2 * registers.field(Reg::KernelStride, 6 + 3 * axis, 1);
  const int dilation = 1 + registers.field(Reg::KernelStride, 3 + axis, 1);
  const int padding = registers.parameter(before) + registers.parameter(after);
  const int reach = (registers.size(Reg::OfmWidth + axis) - 1) * stride + span;
  return {divide_up(span, dilation),    stride,     dilation, registers.parameter(before),
          std::max(reach - padding, 0), padding > 0};
}

}  // namespace

Kernel read_kernel(const Machine& machine) {
  return {read_kernel_axis(machine.registers, 1, Reg::PadTop, Reg::PadBottom),
          read_kernel_axis(machine.registers, 0, Reg::PadLeft, Reg::PadRight)};
}

Volume read_kernel_input(Machine& machine, const Kernel& kernel, int depth) {
  enum Upscale { None, Nearest, Zeros };
  const int upscale = machine.registers.field(Reg::IfmUpscale, 0, 2);
  const Extent extent{kernel.y.input, kernel.x.input, depth};
  if (upscale == None) return read_input(machine, Map::Ifm, extent);
  if (upscale > Zeros) not_modelled("upscaling mode {}", upscale);
  const Volume small = read_input(machine, Map::Ifm, {divide_up(extent.height, 2), divide_up(extent.width, 2), depth});
  Volume large(extent);
  const int step = upscale == Nearest ? 1 : 2;
  for (int y = 0; y < extent.height; y += step) {
    for (int x = 0; x < extent.width; x += step) std::copy_n(small.at(y / 2, x / 2), depth, large.at(y, x));
  }
  return large;
}

}  // namespace ptekit::npu
