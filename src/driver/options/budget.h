// --max-flash, --max-ram, and the limits on time.
#pragma once

#include "sim/budget.h"

namespace ptekit {

struct BudgetOptions {
  // An empty value, as from a script's unset variable, must not pass for no limit.
  std::optional<std::string> flash;
  std::optional<std::string> ram;
  std::optional<std::string> cycles;
  std::optional<std::string> latency;
  std::optional<std::string> instructions;

  // Checks the values, so call it before the work starts.
  Budget parse() const;
};

// What is set aside for the stack and the static data where no firmware is linked to measure them.
inline constexpr int64_t kStackAllowance = 1024;
std::optional<int64_t> working_ram_without_link(const Budget& budget);

}  // namespace ptekit
