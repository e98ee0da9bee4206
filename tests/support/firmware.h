// Runs programs on any target, as `ptekit run` does.
#pragma once

#include "graph/program.h"

namespace ptekit::testing {

// Writes the program as a .pte, reads it back, builds it under shared_build_root() and calls "forward" once. The target
// may be "host". Inputs may be in any dim order, and outputs are in that of the model. Failures are thrown as Error.
std::vector<Array> run_program(const Program& program, const std::string& target, const std::vector<Array>& inputs,
                               const std::string& toolchain = "gcc");

}  // namespace ptekit::testing
