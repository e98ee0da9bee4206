// The options that say how the runner is built and simulated, and the way from a compiled model to its results.
#pragma once

#include "driver/options/debug.h"
#include "driver/options/model.h"
#include "firmware/build.h"
#include "sim/run.h"

namespace ptekit {

class Probe;

struct RunnerOptions {
  std::string toolchain = "gcc";
  std::string build_type = "Release";
  std::string placement = "elf";
  std::string arena_size;
  bool trace = false;  // the report lists the steps
  std::string npu_scratch_size;
  bool external_weights = false;
  std::string sim;                   // empty for firmware that is meant for the board itself
  std::optional<std::string> probe;  // HOST:PORT of a GDB server, which runs the model in place of `sim`
  ToleranceRequest tolerance;
  std::string build_root = std::string(kDefaultBuildRoot);
  std::string build_dir;
  bool with_flash_files = false;
  DebugOptions debug;

  // Kept from one run to the next, since some servers end with their first connection.
  mutable std::shared_ptr<Probe> connected_probe;

  WorkloadRequest request(Purpose purpose) const;

  // Checks every argument, so call it before the work starts.
  BuildSettings settings(const ModelOptions& model, const Target& target) const;

  Firmware build(const Workload& workload, BuildSettings settings) const;

  // Under a limit on RAM it builds `firmware` too, since the stack is known only then, and plans again if need be.
  std::shared_ptr<const PreparedModel> prepare(ModelOptions model, const WorkloadRequest& request,
                                               const BuildSettings& settings, std::optional<uint64_t> max_ram,
                                               std::optional<Firmware>& firmware, const Listener& listener) const;

  // Connects at the first call.
  Probe& connect_probe() const;

  // Makes the workload's calls through the probe, or on the simulator that `sim` names. Builds `firmware` if that needs
  // one and it is absent.
  std::vector<CallResult> simulate(const Workload& workload, const BuildSettings& settings,
                                   std::optional<Firmware>& firmware, Seconds timeout) const;
};

}  // namespace ptekit
