// Walks the steps of an entry point.
#include "ptekit_npu.h"
#include "runtime/access.h"
#include "runtime/kernel.h"

namespace ptekit::device {

inline bool jump_is_taken(const JumpParams& jump, Memory memory) {
  const auto* condition = memory.at<const uint8_t>(jump.condition);
  for (uint32_t i = 0; i < jump.count; ++i) {
    if (condition[i] == 0) return true;
  }
  return jump.count == 0;
}

inline const StepHeader* pending_step(const ptekit_model* model) {
  const auto* step = static_cast<const StepHeader*>(model->step);
  return step != nullptr && step->kernel_id != kEndStep ? step : nullptr;
}

}  // namespace ptekit::device

PTEKIT_SHARED ptekit_status ptekit_start(ptekit_model* model, uint32_t entry) {
  using namespace ptekit::device;
  const EntryRecord* record = entry_of(model, entry);
  if (record == nullptr) return PTEKIT_NO_SUCH_INDEX;
  // The NPU is still at work in this model's scratch, and the new run would take that job for its own.
  const ptekit_npu* npu = Memory(model->regions).npu();
  if (npu != nullptr && npu->owner == Memory(model->regions).identity()) return PTEKIT_NPU_BUSY;
  model->step = at_offset<StepHeader>(image_of(model), record->steps.offset);
  return PTEKIT_OK;
}

// The one place that calls kernels, and the only indirect call of an inference.
PTEKIT_SHARED __attribute__((noinline)) ptekit_status ptekit_step(ptekit_model* model) {
  using namespace ptekit::device;
  const StepHeader* step = pending_step(model);
  if (step == nullptr) return PTEKIT_OK;
  const void* params = step + 1;
  int32_t distance = step->next;
  if (step->kernel_id == kJumpStep) {
    const auto& jump = *static_cast<const JumpParams*>(params);
    if (jump_is_taken(jump, Memory(model->regions))) distance = jump.distance;
  } else {
    const bool in_its_slot = step->slot < model->kernel_count && model->kernels[step->slot].id == step->kernel_id;
    const ptekit_kernel* kernel = in_its_slot ? &model->kernels[step->slot] : find_kernel(model, step->kernel_id);
    if (const ptekit_status status = kernel->run(params, model->regions); status != PTEKIT_OK) {
      if (status > 0) return status;
      distance = -status;
    }
  }
  model->step = at_offset<StepHeader>(step, distance);
  return PTEKIT_OK;
}

PTEKIT_SHARED ptekit_status ptekit_run(ptekit_model* model, uint32_t entry) {
  ptekit_status status = ptekit_start(model, entry);
  while (status == PTEKIT_OK && ptekit::device::pending_step(model) != nullptr) {
    do {
      status = ptekit_step(model);
    } while (status == PTEKIT_NPU_BUSY);
  }
  return status;
}

PTEKIT_SHARED int32_t ptekit_next_step(const ptekit_model* model) {
  const ptekit::device::StepHeader* step = ptekit::device::pending_step(model);
  return step != nullptr ? static_cast<int32_t>(step->index) : -1;
}
