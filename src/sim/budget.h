// Limits on what a model may cost, which turn its growth into a failure.
#pragma once

#include "firmware/firmware.h"
#include "sim/run.h"

namespace ptekit {

struct Budget {
  std::optional<uint64_t> flash;  // code and image
  std::optional<uint64_t> ram;    // arena, stack and static data
  // Of any one call.
  std::optional<uint64_t> cycles;
  std::optional<uint64_t> latency;  // in nanoseconds
  std::optional<uint64_t> instructions;

  bool limits_time() const { return cycles || latency || instructions; }
};

struct BudgetCheck {
  std::string figure;  // "flash", "ram", "cycles", "latency" or "instructions"
  uint64_t used = 0;
  uint64_t limit = 0;
  std::string advice;  // if it is missed

  bool passed() const { return used <= limit; }
};

BudgetCheck check_ram(uint64_t limit, const CompiledModel& model, uint64_t used);

// One check for each limit that is set. Throws BadInput for a figure that was not measured, which could never fail.
std::vector<BudgetCheck> check_budget(const Budget& budget, const CompiledModel& model,
                                      const std::optional<Firmware>& firmware, std::span<const CallResult> calls,
                                      std::optional<double> clock = {});

}  // namespace ptekit
