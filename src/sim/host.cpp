#include "sim/host.h"

#include <algorithm>

#include "sim/npu/native.h"

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) static_cast<void>(0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) static_cast<void>(0)
#endif

namespace ptekit {
namespace {

static_assert(__STDCPP_DEFAULT_NEW_ALIGNMENT__ >= PTEKIT_ALIGNMENT && runner::kGuardBytes % PTEKIT_ALIGNMENT == 0);

void require_ok(ptekit_status status) {
  if (status != PTEKIT_OK) fail(ExitCode::Faulted, "the runtime refused the image: {}", ptekit_status_text(status));
}

BuildSettings usual_settings(const NpuSetup& npu) {
  const Target target = parse_target(npu.npu);
  return {.target = target, .board = load_board(default_board_of(target))};
}

}  // namespace

// Memory between two guards, which show stray writes, and under AddressSanitizer stray reads too.
class GuardedRegion {
 public:
  explicit GuardedRegion(size_t size) : size_(size), bytes_(size + 2 * runner::kGuardBytes, runner::kFillByte) {
    poison_guards();
  }

  ptekit_memory memory() { return {bytes_.data() + runner::kGuardBytes, size_}; }
  void fill() { std::memset(memory().data, runner::kFillByte, size_); }

  bool guards_are_whole() {
    const auto is_whole = [](ByteSpan guard) {
      return std::ranges::count(guard, runner::kFillByte) == runner::kGuardBytes;
    };
    ASAN_UNPOISON_MEMORY_REGION(bytes_.data(), bytes_.size());
    const bool whole =
        is_whole(ByteSpan(bytes_).first(runner::kGuardBytes)) && is_whole(ByteSpan(bytes_).last(runner::kGuardBytes));
    poison_guards();
    return whole;
  }

 private:
  void poison_guards() {
    ASAN_POISON_MEMORY_REGION(bytes_.data(), runner::kGuardBytes);
    ASAN_POISON_MEMORY_REGION(bytes_.data() + runner::kGuardBytes + size_, runner::kGuardBytes);
  }

  size_t size_;
  Bytes bytes_;
};

class HostRun {
 public:
  HostRun(const CompiledModel& compiled, Seconds timeout, const BuildSettings* settings)
      : compiled_(compiled), timeout_(timeout), regions_(compiled.region_bytes.begin(), compiled.region_bytes.end()) {
    for (const Kernel& kernel : compiled.kernels) {
      if (kernel.native == nullptr) unsupported("the kernel {} cannot run on the host", kernel.name);
      kernels_.push_back({kernel.id(), kernel.native});
    }
    ptekit_config config = {compiled.image.data(), kernels_.data(), kernels_.size()};
    std::ranges::transform(regions_, config.regions, &GuardedRegion::memory);
    if (compiled.npu) npu_.emplace(compiled, settings != nullptr ? *settings : usual_settings(*compiled.npu), config);
    require_ok(ptekit_init(&model_, &config));
  }

  void reset_state() { ptekit_reset(&model_); }
  void restart_clock() { start_ = std::chrono::steady_clock::now(); }

  CallResult make(const ModelCall& call, bool lists_steps, Intermediates* intermediates) {
    const CompiledEntry& entry = compiled_.entries.at(call.entry);
    ptekit_tensor tensor;
    for (size_t region = 0; region < regions_.size(); ++region) {
      if (region != PTEKIT_STATE) regions_[region].fill();
    }
    const ptrdiff_t jobs_before = npu_ ? std::ssize(npu_->work()) : 0;
    for (size_t i = 0; i < call.inputs.size(); ++i) {
      require_ok(ptekit_input(&model_, call.entry, i, &tensor));
      std::ranges::copy(slice(call.inputs[i].data, 0, tensor.bytes, "an input"), static_cast<uint8_t*>(tensor.data));
    }

    CallResult result;
    require_ok(ptekit_start(&model_, call.entry));
    for (int32_t step = ptekit_next_step(&model_); step >= 0; step = ptekit_next_step(&model_)) {
      if (const ptekit_status status = ptekit_step(&model_); status != PTEKIT_OK) fail_in_step(entry, step, status);
      if (std::chrono::steady_clock::now() - start_ > timeout_) fail_on_timeout(timeout_);
      if (lists_steps) result.visits.push_back({step});
      if (intermediates != nullptr) keep_outputs(entry, step, *intermediates);
    }
    ++calls_made_;
    for (const uint32_t region : kArenaRegions) {
      if (!regions_[region].guards_are_whole()) fail_on_guard(runner::kArenaGuard);
    }
    if (!regions_[PTEKIT_STATE].guards_are_whole()) fail_on_guard(runner::kStateGuard);
    if (!regions_[PTEKIT_NPU_SCRATCH].guards_are_whole()) fail_on_guard(runner::kNpuScratchGuard);
    if (npu_) {
      result.npu_jobs.assign(npu_->work().begin() + jobs_before, npu_->work().end());
      result.npu = total_of(result.npu_jobs);
      account_for_npu_jobs(entry, result);
    }

    for (size_t i = 0; i < entry.outputs.size(); ++i) {
      require_ok(ptekit_output(&model_, call.entry, i, &tensor));
      const auto* data = static_cast<const uint8_t*>(tensor.data);
      result.outputs.push_back({entry.outputs[i].type, {data, data + tensor.bytes}});
    }
    return result;
  }

 private:
  void keep_outputs(const CompiledEntry& entry, int32_t step, Intermediates& kept) {
    const std::vector<StepOutput>& outputs = entry.steps.at(step).outputs;
    for (size_t i = 0; i < outputs.size(); ++i) {
      const ptekit_memory region = regions_.at(outputs[i].region).memory();
      const OutputExtent extent = extent_of(outputs[i]);
      const ByteSpan bytes =
          slice({static_cast<uint8_t*>(region.data), region.size}, extent.offset, extent.bytes, "an output");
      kept.push_back({calls_made_, step, i, values_of(outputs[i], bytes)});
    }
  }

  const CompiledModel& compiled_;
  Seconds timeout_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::vector<GuardedRegion> regions_;
  std::optional<NativeNpu> npu_;
  std::vector<ptekit_kernel> kernels_;
  ptekit_model model_{};
  size_t calls_made_ = 0;
};

HostModel::HostModel(const CompiledModel& model, const BuildSettings& settings, Seconds timeout)
    : run_(std::make_unique<HostRun>(model, timeout, &settings)) {}

HostModel::~HostModel() = default;

void HostModel::reset_state() { run_->reset_state(); }

std::vector<Array> HostModel::call(const ModelCall& call) {
  run_->restart_clock();
  return run_->make(call, false, nullptr).outputs;
}

std::vector<CallResult> run_on_host(const CompiledModel& model, const std::vector<ModelCall>& calls,
                                    const RunRequest& request, const BuildSettings* settings) {
  HostRun run(model, request.timeout, settings);
  std::vector<CallResult> results;
  results.reserve(calls.size());
  for (const ModelCall& call : calls) results.push_back(run.make(call, request.lists_steps, request.intermediates));
  return results;
}

}  // namespace ptekit
