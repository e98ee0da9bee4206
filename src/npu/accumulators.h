// The accumulators of convolutions and poolings.
//
// The U85 can start them from IFM2 or from what the operation before left, and can hold back its output. That is how
// Vela splits a kernel that is too large for one operation. The U55 and U65 always start afresh.
#pragma once

#include <optional>

#include "npu/machine.h"

namespace ptekit::npu {

// Absent if they start afresh.
std::optional<Volume> carried_accumulators(Machine& machine);

// Scales and writes them, unless the output is held back.
void finish_accumulators(Machine& machine, Volume accumulators);

}  // namespace ptekit::npu
