// What `run` and `build` find.
#pragma once

#include <memory>

#include "driver/profile/steps.h"
#include "driver/run/timing_basis.h"
#include "export/export.h"
#include "firmware/firmware.h"
#include "sim/budget.h"
#include "sim/compare.h"
#include "sim/workload.h"

namespace ptekit {

// A run that has no firmware, and whose image's sizes mean nothing.
struct HostFlow {
  std::string target;
  std::string runner;  // in words
};

struct RunReport {
  Target target;
  std::shared_ptr<const Workload> workload;
  std::optional<Firmware> firmware;  // none on the host
  std::vector<CheckedCall> calls;    // none for a build
  InputSource source = InputSource::Files;
  std::optional<Exported> exported;  // if the model came from PyTorch
  std::string sim;                   // "qemu", "host", "fvp" or "probe"; empty for a build
  std::vector<BudgetCheck> budgets;
  std::optional<HostFlow> host_flow;
  Path intermediates;  // their index, if they were saved
  std::vector<RawFile> raw_files;
  TimingBasis timing;
  bool lists_steps = false;

  const CompiledModel& model() const { return workload->model; }

  CallProfile profile_of(size_t call) const;

  // "built", "ran", "pass" or "fail".
  std::string_view status() const;
};

}  // namespace ptekit
