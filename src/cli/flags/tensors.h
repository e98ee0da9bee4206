// The flags that name tensors in files.
#pragma once

#include "cli/command.h"
#include "driver/options/tensors.h"

namespace ptekit {

void declare_tensors(Command& command, TensorOptions& options);

}  // namespace ptekit
