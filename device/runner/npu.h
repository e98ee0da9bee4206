// The runner's use of an NPU. The build links npu.cpp for a model that has one, and no_npu.cpp otherwise.
#pragma once

#include "ptekit.h"

namespace ptekit::runner {

// Starts the NPU, and gives it and its two regions to the model.
void set_up_npu(ptekit_config& config);

// Around a step that is timed: has the NPU's own counters run for its job, if it has one, and sends what they read.
void count_next_npu_job();
void send_npu_counts(int32_t step);

// Sends the count of the NPU's jobs since the last time.
void send_npu_jobs();

}  // namespace ptekit::runner
