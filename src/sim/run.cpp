#include "sim/run.h"

#include "base/text.h"

namespace ptekit {

NpuWork total_of(std::span<const NpuWork> parts) {
  NpuWork total;
  for (const NpuWork& part : parts) {
    total.jobs += part.jobs;
    total.operations += part.operations;
    total.dma_transfers += part.dma_transfers;
    total.macs += part.macs;
    for (const auto& [memory, traffic] : part.traffic) {
      total.traffic[memory].read += traffic.read;
      total.traffic[memory].written += traffic.written;
    }
  }
  return total;
}

std::string describe_step(const CompiledEntry& entry, int32_t step) {
  if (step < 0 || static_cast<size_t>(step) >= entry.steps.size()) return "no step";
  return fmt::format("step {} ({}, kernel {})", step, printable(entry.steps[step].op), entry.steps[step].kernel);
}

void fail_in_step(const CompiledEntry& entry, int32_t step, ptekit_status status) {
  fail(ExitCode::Faulted, "the model stopped in {}: {}; check {}", describe_step(entry, step),
       ptekit_status_text(status),
       status >= PTEKIT_NPU_BUSY ? "the board's NPU and its memories" : "the values of its inputs");
}

void fail_on_guard(runner::Guard guard) {
  constexpr std::array<const char*, 4> kPlaces = {"the arena", "the state", "its stack", "the NPU's scratch"};
  const char* what = guard < kPlaces.size() ? kPlaces[guard] : "its memory";
  fail(ExitCode::Faulted, "the model wrote outside {}; this is a fault in ptekit, so please report it", what);
}

void fail_on_timeout(Seconds timeout) {
  fail(ExitCode::Faulted, "the run timed out after {:g} s; if the model is only slow, raise --timeout",
       timeout.count());
}

}  // namespace ptekit
