// The step that runs one Ethos-U delegate. Its inputs and outputs lie in the scratch, where Vela put them.
#pragma once

#include "ptekit_npu.h"
#include "runtime/kernel.h"

namespace ptekit::device {

struct DelegateParams {
  uint32_t config_word;
  uint32_t id_word;
  Address commands;
  uint32_t command_bytes;
  Address regions[PTEKIT_JOB_REGION_COUNT];
  uint32_t region_bytes[PTEKIT_JOB_REGION_COUNT];
};

namespace ethosu {

inline ptekit_status run_delegate(const DelegateParams& params, Memory memory) {
  ptekit_npu* npu = memory.npu();
  if (npu == nullptr) return PTEKIT_NO_NPU;
  ptekit_npu_job job;
  job.config_word = params.config_word;
  job.id_word = params.id_word;
  job.commands = {memory.at<uint8_t>(params.commands), params.command_bytes};
  for (uint32_t region = 0; region < PTEKIT_JOB_REGION_COUNT; ++region) {
    job.regions[region] = {memory.at<uint8_t>(params.regions[region]), params.region_bytes[region]};
  }
  if ((npu->config->flags & PTEKIT_NPU_NON_BLOCKING) == 0) return ptekit_npu_run(npu, &job);

  // A step that does not return PTEKIT_OK is run again: first to get its turn, and then to see its job end.
  if (npu->owner != memory.identity()) {
    if (const ptekit_status status = ptekit_npu_start(npu, &job); status != PTEKIT_OK) return status;
    npu->owner = memory.identity();
  }
  return ptekit_npu_poll(npu);
}

}  // namespace ethosu
}  // namespace ptekit::device
