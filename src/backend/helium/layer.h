// What the Helium kernels for convolution, depthwise convolution and linear layers share on the host.
#pragma once

#include "backend/blocks.h"
#include "backend/kernel_table.h"
#include "backend/pixels.h"
#include "kernels/helium/requantize.h"

namespace ptekit::helium {

// `function` is in ptekit::device::helium, and `header` in kernels/helium/.
Kernel kernel_named(std::string_view header, std::string_view function, ElementTypes types = types_of<int8_t>(),
                    uint32_t needs = device::kNeedsMve);

// Whether VQRDMULH could saturate the one product that device::multiply_q31() wraps.
bool may_saturate(device::Rescale scale);

// Whether VQRDMULH and VRSHL give the bits of device::rescale().
bool is_right_shift(device::Rescale scale);

// A layer as the kernels see it. Its input and its output may be parts of larger tensors.
struct Layer : QuantizedConvolution {
  Operand output;
  int64_t input_pixel_step = 0;
  PixelSteps output_steps;
  int64_t arena_floor = 0;
  int64_t spare_arena = 0;
  bool is_short_of_ram = false;
  Precedent* precedent = nullptr;
  bool may_run_in_place = true;  // the output is dense, and no other step needs the input
};

// Whether the kernels can take the layer's scales and window. They are too large for Goal::Size.
bool is_within_limits(const QuantizedConvolution& layer, const KernelContext& context);

// With rows as long as the destination allows, since the kernels are quickest on those.
Layer layer_in(const KernelContext& context, const QuantizedConvolution& original);

std::vector<device::helium::QuadScales> quad_scales(const Layer& layer);
device::helium::OutputStage output_stage(const Layer& layer);

constexpr int64_t kMostBlockPixels = 256;

// Whether one size of block is better than another for the layer: the faster of those that keep to its share of
// scratch memory; else the smaller, unless it is much slower.
bool is_better(const Estimate& way, const Estimate& than, const Layer& layer);

// What requantising costs beyond the usual case, which each kernel counts itself.
void add_slow_requantization(Estimate& estimate, const Layer& layer, double pixels);

}  // namespace ptekit::helium
