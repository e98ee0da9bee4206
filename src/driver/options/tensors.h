// The files of --input and --expect, and how they are to be read.
#pragma once

#include "sim/workload.h"

namespace ptekit {

struct TensorOptions {
  std::vector<std::string> inputs;
  std::vector<std::string> expected;
  std::string mean;
  std::string deviation;

  // Opens the files.
  WorkloadRequest request() const;
};

}  // namespace ptekit
