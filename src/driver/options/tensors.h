// The files of --input and --expect, and how they are to be read.
#pragma once

#include "driver/options/export.h"
#include "sim/workload.h"

namespace ptekit {

struct TensorOptions {
  std::vector<std::string> inputs;
  std::vector<std::string> expected;

  // Opens the files. The inputs share their preprocessing with an export's calibration samples.
  WorkloadRequest request(const ExportOptions& exporting) const;
};

}  // namespace ptekit
