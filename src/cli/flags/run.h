// The flags that say how the runner is built and run, and what is asked of its results.
#pragma once

#include "cli/command.h"
#include "driver/run/run.h"

namespace ptekit {

// Those of `run` and `profile`: the model's, and all of those below.
void declare_run(Command& command, RunOptions& options);

// The build settings, the tolerance, the simulator or the probe, and the build directory.
void declare_runner(Command& command, RunnerOptions& options);

std::vector<Option> declare_build_settings(Command& command, RunnerOptions& options);
void declare_tolerance(Command& command, ToleranceRequest& options);
void declare_size_budget(Command& command, BudgetOptions& options);

}  // namespace ptekit
