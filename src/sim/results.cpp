#include "sim/results.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace ptekit {
namespace {

std::string describe_fault(const runner::Record& fault) {
  constexpr uint32_t kHardFault = 3;
  constexpr uint32_t kAddressValid = 1U << 7 | 1U << 15;
  constexpr std::array<std::pair<int, const char*>, 14> kCauseByBit = {{
      {0, "an instruction fetch from memory that holds no code"},
      {1, "a forbidden data access"},
      {4, "a forbidden stack access"},
      {8, "a bus error on an instruction fetch"},
      {9, "a bus error on a data access"},
      {10, "a bus error on an earlier write"},
      {12, "a bus error on the stack"},
      {16, "an undefined instruction"},
      {17, "an invalid execution state"},
      {18, "an invalid return from an exception"},
      {19, "a floating-point or Helium instruction on a core without it"},
      {20, "a stack overflow"},
      {24, "an unaligned access"},
      {25, "a division by zero"},
  }};
  std::vector<std::string> causes;
  for (const auto& [bit, cause] : kCauseByBit) {
    if ((fault.fault_status >> bit & 1) != 0) causes.emplace_back(cause);
  }
  if (causes.empty()) return fault.code == kHardFault ? "a HardFault" : fmt::format("exception {}", fault.code);
  const bool has_address = (fault.fault_status & kAddressValid) != 0;
  return join(causes, " and ") + (has_address ? fmt::format(" to {:#010x}", fault.fault_address) : "");
}

[[noreturn]] void fail_on_refusal(ptekit_status status, const Firmware& firmware, const CompiledModel& model) {
  std::string detail;
  if (status == PTEKIT_REGION_TOO_SMALL && firmware.npu_scratch_bytes < model.region_bytes[PTEKIT_NPU_SCRATCH]) {
    detail = fmt::format(
        " (its NPU scratch has {} bytes, and the model needs {}); build it with a larger --npu-scratch-size",
        with_commas(firmware.npu_scratch_bytes), with_commas(model.region_bytes[PTEKIT_NPU_SCRATCH]));
  } else if (status == PTEKIT_REGION_TOO_SMALL) {
    detail = fmt::format(" (it has {} bytes, and the model needs {}); build it with a larger --arena-size",
                         with_commas(firmware.arena_bytes), with_commas(arena_bytes(model)));
  } else if (status == PTEKIT_KERNEL_MISSING) {
    std::vector<std::string> missing;
    for (const Kernel& kernel : model.kernels) {
      if (firmware.elf.find_symbol(kernel.symbol()) == nullptr) missing.push_back(kernel.name);
    }
    detail = fmt::format(" ({}); build it with the model's operators in --select-ops", join(missing));
  }
  unsupported("{} refused the model: {}{}", printable(firmware.path.string()), ptekit_status_text(status), detail);
}

[[noreturn]] void fail_on_setup(const runner::Record& record, const Firmware& firmware) {
  const Board& board = firmware.settings.board;
  if (record.code == 0) {
    fail(ExitCode::Faulted, "the set-up of {} faulted at PC {:#010x} in {}; the ELF is {}", printable(board.name),
         record.pc, printable(firmware.elf.describe_address(record.pc)), printable(firmware.path.string()));
  }
  fail(ExitCode::Faulted,
       "the set-up of {} {} the register at {:#010x}; check its setup.steps, and that it is this board",
       printable(board.name), record.pc != 0 ? "faulted on" : "waited in vain for", record.code);
}

[[noreturn]] void fail_on_record(const runner::Record& record, const Firmware& firmware, const CompiledModel& model,
                                 const CompiledEntry& entry) {
  const auto status = static_cast<ptekit_status>(record.code);
  if (record.kind == runner::kRefused) fail_on_refusal(status, firmware, model);
  if (record.kind == runner::kSetupFailed) fail_on_setup(record, firmware);
  if (record.kind == runner::kFailed) fail_in_step(entry, record.step, status);
  if (record.kind == runner::kGuardBroken) fail_on_guard(static_cast<runner::Guard>(record.code));
  if (record.kind != runner::kFault)
    fail(ExitCode::Faulted, "the firmware sent a record of kind {} out of turn", record.kind);
  fail(ExitCode::Faulted, "the firmware faulted: {} at PC {:#010x} in {}, during {}; the ELF is {}",
       describe_fault(record), record.pc, printable(firmware.elf.describe_address(record.pc)),
       describe_step(entry, record.step), printable(firmware.path.string()));
}

// The outputs of a step come in order. Returns false if the records stop short.
bool take_intermediate(ByteSpan& records, const CompiledEntry& entry, size_t call, int32_t step, Intermediates& taken) {
  const bool continues = !taken.empty() && taken.back().call == call && taken.back().step == step;
  const size_t index = continues ? taken.back().output + 1 : 0;
  if (static_cast<size_t>(step) >= entry.steps.size() || index >= entry.steps[step].outputs.size()) return false;
  const StepOutput& output = entry.steps[step].outputs[index];
  const uint32_t size = extent_of(output).bytes;
  if (records.size() < size) return false;
  taken.push_back({call, step, index, values_of(output, records.first(size))});
  records = records.subspan(size);
  return true;
}

void add_measured(CallResult& result, int32_t step, const Measured& measured) {
  (result.measured ? *result.measured : result.measured.emplace()).add(measured);
  result.measured_steps[step].add(measured);
}

// These return false if the records stop short too.
bool take_step_times(ByteSpan& records, const CompiledEntry& entry, uint32_t count, CallResult& result) {
  const size_t size = count * sizeof(runner::StepTime);
  if (records.size() < size) return false;
  if (!result.measured) result.measured.emplace();
  for (const auto& [step, cycles] : elements_of<runner::StepTime>(records.first(size))) {
    if (static_cast<size_t>(step) >= entry.steps.size()) return false;
    result.visits.push_back({step});
    add_measured(result, step, {cycles});
  }
  records = records.subspan(size);
  return true;
}

bool take_npu_counts(ByteSpan& records, int32_t step, CallResult& result) {
  if (records.size() < sizeof(runner::NpuJobCounts)) return false;
  const auto job = read_at<runner::NpuJobCounts>(records, 0, "the NPU's counts");
  NpuCounts counts{job.cycles};
  std::ranges::copy(job.events, counts.events.begin());
  add_measured(result, step, {0, counts});
  records = records.subspan(sizeof job);
  return true;
}

}  // namespace

std::optional<std::vector<CallResult>> read_results(ByteSpan records, const Firmware& firmware,
                                                    const CompiledModel& model, const std::vector<ModelCall>& calls,
                                                    std::span<const NpuWork> npu_jobs, Intermediates* intermediates) {
  std::vector<CallResult> results;
  CallResult current;
  while (records.size() >= sizeof(runner::Record)) {
    const auto record = read_at<runner::Record>(records, 0, "a record");
    records = records.subspan(sizeof record);
    const bool all_made = results.size() == calls.size();
    const CompiledEntry& entry = model.entries.at(all_made ? 0 : calls[results.size()].entry);
    if (record.kind == runner::kDone && all_made) return results;
    if (record.kind == runner::kStep && static_cast<size_t>(record.step) < entry.steps.size()) {
      current.visits.push_back({record.step});
    } else if (record.kind == runner::kWatched && intermediates != nullptr) {
      if (!take_intermediate(records, entry, results.size(), record.step, *intermediates)) return std::nullopt;
    } else if (record.kind == runner::kStepTimes) {
      if (!take_step_times(records, entry, record.code, current)) return std::nullopt;
    } else if (record.kind == runner::kNpuCounts) {
      if (!take_npu_counts(records, record.step, current)) return std::nullopt;
    } else if (record.kind == runner::kNpuJobs) {
      if (npu_jobs.empty() || record.code > npu_jobs.size()) continue;
      current.npu_jobs.assign(npu_jobs.begin(), npu_jobs.begin() + record.code);
      current.npu = total_of(current.npu_jobs);
      npu_jobs = npu_jobs.subspan(record.code);
    } else if (record.kind == runner::kCall && !all_made) {
      account_for_npu_jobs(entry, current);
      current.stack_used = record.code;
      for (const Port& port : entry.outputs) {
        const auto size = static_cast<size_t>(port.type.bytes());
        if (records.size() < size) return std::nullopt;
        current.outputs.push_back({port.type, {records.begin(), records.begin() + size}});
        records = records.subspan(size);
      }
      results.push_back(std::exchange(current, {}));
    } else {
      fail_on_record(record, firmware, model, entry);
    }
  }
  return std::nullopt;
}

}  // namespace ptekit
