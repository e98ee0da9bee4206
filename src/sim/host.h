// Runs an image natively, through the same runtime and C API as the device.
#pragma once

#include <memory>

#include "firmware/settings.h"
#include "sim/request.h"

namespace ptekit {

// The model must be compiled for the default Features. It touches no file, so a fuzzer can call it. Throws Faulted if
// a step fails, writes outside a region or ends after the timeout.
//
// A model with an NPU is held to the memories of the board in `settings`, or without them of the NPU's usual board.
std::vector<CallResult> run_on_host(const CompiledModel& model, const std::vector<ModelCall>& calls,
                                    const RunRequest& request = {}, const BuildSettings* settings = nullptr);

class HostRun;

// The same, one call at a time. Each has the whole timeout, and sees the state that the last one left.
class HostModel {
 public:
  HostModel(const CompiledModel& model, const BuildSettings& settings, Seconds timeout);
  ~HostModel();

  void reset_state();
  std::vector<Array> call(const ModelCall& call);

 private:
  std::unique_ptr<HostRun> run_;
};

}  // namespace ptekit
