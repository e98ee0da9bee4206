// What is asked of a run besides the outputs, wherever it takes place.
#pragma once

#include "sim/intermediates.h"
#include "sim/run.h"

namespace ptekit {

struct RunRequest {
  Seconds timeout = kDefaultTimeout;
  bool lists_steps = false;
  bool is_timed = false;                   // which only QEMU can do, and only without intermediates or a debugger
  bool is_measured = false;                // by the core's cycle counter, if it has one
  Intermediates* intermediates = nullptr;  // to fill in
};

}  // namespace ptekit
