// Where an operation finds its scales: one for all channels in a register, or a record for each channel in memory.
#pragma once

#include "npu/machine.h"
#include "npu/scaling.h"

namespace ptekit::npu {

struct ChannelScale {
  int64_t bias = 0;
  Scale scale;
};

// The rounding mode that a U55 or U65 keeps in a precision register.
Rounding precision_rounding(const Machine& machine, Reg precision);

// One of the U85's scale registers, each of which has its own rounding mode.
Scale u85_scale(const Machine& machine, Reg reg);

Scale global_scale(const Machine& machine);
bool uses_global_scale(const Machine& machine);

// Scales the accumulators as the registers say: globally, or with each channel's bias and scale.
void scale_accumulators(Machine& machine, Volume& accumulators);

}  // namespace ptekit::npu
