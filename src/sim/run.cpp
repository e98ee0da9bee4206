#include "sim/run.h"

#include "backend/ethosu/delegate.h"
#include "base/text.h"

namespace ptekit {

NpuWork total_of(std::span<const NpuWork> parts) {
  NpuWork total;
  for (const NpuWork& part : parts) {
    total.jobs += part.jobs;
    total.operations += part.operations;
    total.dma_transfers += part.dma_transfers;
    total.macs += part.macs;
    total.cycles += part.cycles;
    total.core_cycles += part.core_cycles;
    for (const auto& [memory, traffic] : part.traffic) {
      total.traffic[memory].read += traffic.read;
      total.traffic[memory].written += traffic.written;
    }
  }
  return total;
}

void NpuCounts::add(const NpuCounts& other) {
  cycles += other.cycles;
  for (size_t i = 0; i < events.size(); ++i) events[i] += other.events[i];
}

void Measured::add(const Measured& other) {
  cycles += other.cycles;
  if (other.npu) (npu ? *npu : npu.emplace()).add(*other.npu);
}

void account_for_npu_jobs(const CompiledEntry& entry, CallResult& result) {
  if (!result.npu) return;
  if (result.cost) result.cost->charge(Cause::Npu, result.npu->core_cycles);
  const std::string kernel = npu_job_kernel().name;
  size_t job = 0;
  for (StepVisit& visit : result.visits) {
    if (job == result.npu_jobs.size() || entry.steps.at(visit.step).kernel != kernel) continue;
    if (visit.cost) visit.cost->charge(Cause::Npu, result.npu_jobs[job].core_cycles);
    visit.npu_job = job++;
  }
}

std::string describe_step(const CompiledEntry& entry, int32_t step) {
  if (step < 0 || static_cast<size_t>(step) >= entry.steps.size()) return "no step";
  return fmt::format("step {} ({}, kernel {})", step, printable(entry.steps[step].op), entry.steps[step].kernel);
}

void fail_in_step(const CompiledEntry& entry, int32_t step, ptekit_status status) {
  fail(ExitCode::Faulted, "the model stopped in {}: {}; check {}", describe_step(entry, step),
       ptekit_status_text(status),
       status == PTEKIT_NPU_TIMEOUT ? "the board's npu.interrupt, or raise its npu.timeout_cycles"
       : status >= PTEKIT_NPU_BUSY  ? "the board's NPU and its memories"
                                    : "the values of its inputs");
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
