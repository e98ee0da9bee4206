// What both drivers do around a job: keep the handle's state, and keep the data cache true to the NPU's memory.
#pragma once

#include "ethosu/processor.h"
#include "ptekit_npu.h"

namespace ptekit::device::ethosu {

enum Phase : uint32_t { kIdle, kWorking, kStopped };

inline bool has_flag(const ptekit_npu* npu, uint32_t flag) { return (npu->config->flags & flag) != 0; }

inline void set_up_handle(ptekit_npu* npu, const ptekit_npu_config* config) {
  npu->status_register = 0;
  npu->command_offset = 0;
  npu->config = config;
  npu->phase = kIdle;
  npu->owner = nullptr;
}

inline bool shares_cache_line(const ptekit_npu* npu, const ptekit_memory& memory) {
  return memory.size > 0 && !has_flag(npu, PTEKIT_NPU_COHERENT) &&
         reinterpret_cast<uintptr_t>(memory.data) % kCacheLineBytes != 0;
}

inline void flush(const ptekit_npu* npu, const void* data, size_t size) {
  if (size == 0 || has_flag(npu, PTEKIT_NPU_COHERENT)) return;
  if (npu->config->flush != nullptr) return npu->config->flush(npu->config->context, data, size);
  Processor::flush(data, size);
}

// Notes the regions in `bases`, at the core's addresses.
inline void flush_before_job(const ptekit_npu* npu, const ptekit_npu_job& job, ptekit_npu_bases& bases) {
  flush(npu, job.commands.data, job.commands.size);
  for (uint32_t region = 0; region < PTEKIT_JOB_REGION_COUNT; ++region) {
    const auto [data, size] = job.regions[region];
    flush(npu, data, size);
    bases.addresses[region] = size > 0 ? reinterpret_cast<uintptr_t>(data) : 0;
    bases.sizes[region] = size;
  }
}

// The core may have fetched lines of the scratches on speculation while the NPU wrote them.
inline void flush_after_job(const ptekit_npu* npu, const ptekit_npu_bases& bases) {
  for (uint32_t region = PTEKIT_JOB_SCRATCH; region < PTEKIT_JOB_REGION_COUNT; ++region) {
    const auto address = static_cast<uintptr_t>(bases.addresses[region]);
    flush(npu, reinterpret_cast<const void*>(address), bases.sizes[region]);  // NOLINT(performance-no-int-to-ptr)
  }
  Processor::barrier();
}

}  // namespace ptekit::device::ethosu
