// What a run gives, wherever it took place, and the words for how one fails.
#pragma once

#include <array>
#include <chrono>
#include <map>

#include "base/error.h"
#include "firmware/cases.h"
#include "runner/protocol.h"
#include "timing/cost.h"
#include "timing/npu.h"

namespace ptekit {

using Seconds = std::chrono::duration<double>;
inline constexpr Seconds kDefaultTimeout{300};

// What the NPU model counted, and how long that is estimated to take.
struct NpuWork {
  struct Traffic {
    uint64_t read = 0;
    uint64_t written = 0;
  };

  uint64_t jobs = 0;
  uint64_t operations = 0;
  uint64_t dma_transfers = 0;
  uint64_t macs = 0;
  std::map<std::string, Traffic> traffic;          // bytes, by the board's memory
  uint64_t cycles = 0;                             // of the NPU's own clock
  uint64_t core_cycles = 0;                        // the same time in the core's
  std::vector<timing::NpuOperationTime> timeline;  // of a single job
};

NpuWork total_of(std::span<const NpuWork> parts);

// A step runs many times in a loop, and never in a branch that is not taken.
struct StepVisit {
  int32_t step = 0;
  std::optional<Cost> cost;
  std::optional<size_t> npu_job;
};

// What the NPU's own performance counters read, for one job or summed over several.
struct NpuCounts {
  uint64_t cycles = 0;
  std::array<uint64_t, runner::kNpuEventCount> events{};  // by runner::NpuEvent

  void add(const NpuCounts& other);
};

// What a chip counted, of a step in all its runs or of a call.
struct Measured {
  uint64_t cycles = 0;
  std::optional<NpuCounts> npu;

  void add(const Measured& other);
};

struct CallResult {
  std::vector<Array> outputs;
  std::optional<Cost> cost;  // with what runs between the steps
  std::optional<uint32_t> stack_used;
  std::vector<StepVisit> visits;  // in order, if the run was timed or asked for them
  std::optional<NpuWork> npu;
  std::vector<NpuWork> npu_jobs;  // the parts of that, in the order in which they ran

  // Through a probe, on a core with a cycle counter. The whole is the sum of the steps.
  std::optional<Measured> measured;
  std::map<int32_t, Measured> measured_steps;
};

// Gives each job to its visit, and adds the core's wait for it to the costs.
void account_for_npu_jobs(const CompiledEntry& entry, CallResult& result);

// "step 3 (aten::add.out, kernel scalar::add)"
std::string describe_step(const CompiledEntry& entry, int32_t step);

// For a status that a step returned.
[[noreturn]] void fail_in_step(const CompiledEntry& entry, int32_t step, ptekit_status status);
[[noreturn]] void fail_on_guard(runner::Guard guard);
[[noreturn]] void fail_on_timeout(Seconds timeout);

}  // namespace ptekit
