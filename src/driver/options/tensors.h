// The files of --input and --expect, and how they are to be read.
#pragma once

#include "driver/options/export.h"
#include "sim/workload.h"

namespace ptekit {

struct TensorOptions {
  std::vector<std::string> inputs;
  std::vector<std::string> expected;
  const ExportOptions* exporting = nullptr;  // whose preprocessing the inputs share with the calibration samples

  // Opens the files.
  WorkloadRequest request() const;
};

}  // namespace ptekit
