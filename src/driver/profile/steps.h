// What each step of one call cost.
#pragma once

#include "driver/run/timing_basis.h"
#include "sim/run.h"

namespace ptekit {

struct ProfiledStep {
  const StepSummary* summary = nullptr;
  const OperatorSummary* op = nullptr;  // null for a step that only serves an input or an output
  uint64_t runs = 0;
  std::optional<Cost> cost;  // nothing for a step that did not run, too
  std::optional<NpuWork> npu;
  std::optional<Measured> measured;

  uint64_t macs_done() const { return summary->macs * runs; }
};

// It points into the entry.
struct CallProfile {
  const CompiledEntry* entry = nullptr;
  std::vector<ProfiledStep> steps;
  std::optional<Cost> cost;   // their sum
  std::optional<Cost> whole;  // with what starts the call, and goes from each step to the next
  uint64_t macs = 0;          // on the CPU
  std::optional<Measured> measured;
  TimingBasis timing;
};

CallProfile profile_call(const CompiledEntry& entry, const CallResult& result, const TimingBasis& timing);

// The steps of one operator, or of one kernel.
struct StepGroup {
  std::string name;
  uint64_t steps = 0;  // that ran
  uint64_t macs = 0;
  std::optional<Cost> cost;
  std::optional<Measured> measured;
};

// By StepSummary::op or StepSummary::kernel, the dearest first. The delegates of a backend count as one operator.
std::vector<StepGroup> group_steps(const CallProfile& profile, std::string StepSummary::* name);

}  // namespace ptekit
