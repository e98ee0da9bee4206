// The options of a run, which `run` and `profile` share, and the way from them to its report.
#pragma once

#include "driver/options/budget.h"
#include "driver/options/runner.h"
#include "driver/options/tensors.h"
#include "driver/run/result.h"

namespace ptekit {

struct RunOptions {
  ModelOptions model;
  RunnerOptions runner;
  BudgetOptions budget;
  TensorOptions tensors;
  std::string output;
  std::string elf;
  std::optional<std::string> clock;
  std::optional<double> timeout;

  Seconds time_limit() const;

  // Into the folder of --output, if one is named.
  void write_outputs(const std::vector<CheckedCall>& calls) const;
};

// Exports, compiles, builds, simulates and compares, and writes the files that the options ask for.
RunReport perform_run(const RunOptions& options, const Listener& listener);

}  // namespace ptekit
