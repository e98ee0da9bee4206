// What the OP_ commands do. Each works on whatever the registers describe.
#pragma once

#include "npu/machine.h"

namespace ptekit::npu {

void convolve(Machine& machine, const NpuCommand& command);
void convolve_depthwise(Machine& machine);
void pool(Machine& machine, const NpuCommand& command);
void combine_elementwise(Machine& machine, const NpuCommand& command);
void resize(Machine& machine, const NpuCommand& command);
void copy_by_dma(Machine& machine);

}  // namespace ptekit::npu
