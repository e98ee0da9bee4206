// The runner's use of an NPU. The build links npu.cpp for a model that has one, and no_npu.cpp otherwise.
#pragma once

#include "ptekit.h"

namespace ptekit::runner {

// Starts the NPU, and gives it and its two regions to the model.
void set_up_npu(ptekit_config& config);

// Sends the count of the NPU's jobs since the last time.
void send_npu_jobs();

}  // namespace ptekit::runner
