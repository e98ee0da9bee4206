#include "sim/budget.h"

#include <algorithm>
#include <cmath>

namespace ptekit {

BudgetCheck check_ram(uint64_t limit, const CompiledModel& model, uint64_t used) {
  return {"ram", used, limit, used > limit ? model.ram_advice : ""};
}

std::vector<BudgetCheck> check_budget(const Budget& budget, const CompiledModel& model,
                                      const std::optional<Firmware>& firmware, std::span<const CallResult> calls,
                                      std::optional<double> clock) {
  if ((budget.flash || budget.ram) && !firmware) {
    bad_input("--max-flash and --max-ram measure firmware, and a run on the host has none; name a Cortex-M or an NPU");
  }
  std::vector<BudgetCheck> checks;
  if (budget.flash) checks.push_back({"flash", firmware->code_bytes + model.image.size(), *budget.flash});
  if (budget.ram) checks.push_back(check_ram(*budget.ram, model, firmware->ram_bytes()));
  if (!budget.limits_time()) return checks;
  if (calls.empty() || !calls[0].cost)
    bad_input("a limit on time needs an estimate, and this run has none; run it on QEMU");
  uint64_t cycles = 0;
  uint64_t instructions = 0;
  for (const CallResult& call : calls) {
    cycles = std::max(cycles, call.cost.value().cycles());
    instructions = std::max(instructions, call.cost.value().instructions);
  }
  if (budget.cycles) checks.push_back({"cycles", cycles, *budget.cycles});
  if (budget.latency) {
    const double nanoseconds = std::ceil(static_cast<double>(cycles) * 1e9 / clock.value());
    checks.push_back({"latency", static_cast<uint64_t>(nanoseconds), *budget.latency});
  }
  if (budget.instructions) checks.push_back({"instructions", instructions, *budget.instructions});
  return checks;
}

}  // namespace ptekit
