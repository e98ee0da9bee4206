// The flags that name tensors in files.
#pragma once

#include "cli/command.h"
#include "driver/options/tensors.h"

namespace ptekit {

// For inputs and calibration samples alike.
void declare_preprocessing(Command& command, ExportOptions& exporting);

void declare_real_values(Command& command, ExportOptions& exporting);
void declare_tensors(Command& command, TensorOptions& options);

}  // namespace ptekit
