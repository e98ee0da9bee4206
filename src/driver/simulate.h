// The user's own firmware, on a simulated core and NPU.
#pragma once

#include "sim/simulation.h"

namespace ptekit {

struct SimulateOptions {
  std::string elf;
  std::string target;
  std::string board;
  std::optional<double> timeout;
};

struct SimulationReport : Simulation {
  Target target;
  std::string board;
};

SimulationReport simulate_file(const SimulateOptions& options, const ConsoleSink& console);

}  // namespace ptekit
