// The C header of a generated library: the sizes of its memories, its tensors, and a function that starts it.
#pragma once

#include <string>

#include "compile/compile.h"

namespace ptekit {

std::string library_header(const CompiledModel& model, const std::string& name);

}  // namespace ptekit
