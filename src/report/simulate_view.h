// The report of `simulate`.
#pragma once

#include "driver/simulate.h"

namespace ptekit {

// For standard error, since standard output is the firmware's console.
std::string simulation_text(const SimulationReport& report);

std::string simulation_json(const SimulationReport& report, const std::string& console);

}  // namespace ptekit
