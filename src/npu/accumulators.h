// The accumulators of convolutions and poolings. The U85 can start them from IFM2, which is also how it copies and
// rescales 32-bit values. The U55 and U65 always start afresh.
#pragma once

#include <optional>

#include "npu/machine.h"

namespace ptekit::npu {

// Absent if they start afresh.
std::optional<Volume> carried_accumulators(Machine& machine);

// Scales and writes them.
void finish_accumulators(Machine& machine, Volume accumulators);

}  // namespace ptekit::npu
