// What to tell someone whose model does not fit, even by its smallest plan.
#pragma once

#include "compile/compile.h"

namespace ptekit {

// The step and the tensors that set the RAM, and each flag that would lower it, with its saving.
std::string advise_on_ram(const Program& program, const CompileOptions& options, const CompiledModel& smallest);

}  // namespace ptekit
