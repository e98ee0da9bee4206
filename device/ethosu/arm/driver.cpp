// Stands in for ../driver.cpp in firmware whose NPU belongs to Arm's driver, and hands each job to that.
//
// The firmware sets that driver up and gives it the interrupt. Its hooks for the data cache do nothing unless someone
// has replaced them, so the cache is maintained here too.
#include "ethosu/job.h"
#include "ethosu/payload.h"
#include "ethosu/status_text.h"

// The public calls of Arm's driver. They are declared here, since a library needs no include path.
extern "C" {
struct ethosu_driver;
ethosu_driver* ethosu_reserve_driver();
void ethosu_release_driver(ethosu_driver* driver);
int ethosu_invoke_v3(ethosu_driver* driver, const void* payload, int payload_bytes, uint64_t* addresses,
                     const size_t* sizes, int count, void* context);
int ethosu_invoke_async(ethosu_driver* driver, const void* payload, int payload_bytes, uint64_t* addresses,
                        const size_t* sizes, int count, void* context);
int ethosu_wait(ethosu_driver* driver, bool blocks);
}

namespace ptekit::device::ethosu {

// Waits for an NPU to be free. Unless this fails, `driver` is the caller's to release.
inline ptekit_status reserve(const ptekit_npu* npu, const ptekit_npu_job& job, ethosu_driver*& driver) {
  if (shares_cache_line(npu, job.regions[PTEKIT_JOB_SCRATCH]) ||
      shares_cache_line(npu, job.regions[PTEKIT_JOB_FAST_SCRATCH])) {
    return PTEKIT_MISALIGNED;
  }
  driver = ethosu_reserve_driver();
  return driver != nullptr ? PTEKIT_OK : PTEKIT_NO_NPU;
}

// Arm's driver refers to `bases` until the job is over.
template <auto kInvoke>
bool invoke(const ptekit_npu* npu, const ptekit_npu_job& job, ethosu_driver* driver, ptekit_npu_bases& bases) {
  flush_before_job(npu, job, bases);
  return kInvoke(driver, static_cast<const PayloadHeader*>(job.commands.data) - 1,
                 static_cast<int>(sizeof(PayloadHeader) + job.commands.size), bases.addresses, bases.sizes,
                 PTEKIT_JOB_REGION_COUNT, npu->config->context) == 0;
}

}  // namespace ptekit::device::ethosu

PTEKIT_SHARED ptekit_status ptekit_npu_init(ptekit_npu* npu, const ptekit_npu_config* config) {
  ptekit::device::ethosu::set_up_handle(npu, config);
  return PTEKIT_OK;
}

// It changes nothing in the handle, so threads can share one with no lock but that of Arm's driver.
PTEKIT_SHARED ptekit_status ptekit_npu_run(ptekit_npu* npu, const ptekit_npu_job* job) {
  using namespace ptekit::device::ethosu;
  ethosu_driver* driver = nullptr;
  if (const ptekit_status status = reserve(npu, *job, driver); status != PTEKIT_OK) return status;
  ptekit_npu_bases bases;
  const bool has_run = invoke<ethosu_invoke_v3>(npu, *job, driver, bases);
  flush_after_job(npu, bases);
  ethosu_release_driver(driver);
  return has_run ? PTEKIT_OK : PTEKIT_NPU_FAULT;
}

PTEKIT_SHARED ptekit_status ptekit_npu_start(ptekit_npu* npu, const ptekit_npu_job* job) {
  using namespace ptekit::device::ethosu;
  if (npu->phase != kIdle) return PTEKIT_NPU_BUSY;
  ethosu_driver* driver = nullptr;
  if (const ptekit_status status = reserve(npu, *job, driver); status != PTEKIT_OK) return status;
  npu->reserved_driver = driver;
  npu->phase = kWorking;
  if (invoke<ethosu_invoke_async>(npu, *job, driver, npu->bases)) return PTEKIT_OK;
  ptekit_npu_cancel(npu);
  return PTEKIT_NPU_FAULT;
}

PTEKIT_SHARED ptekit_status ptekit_npu_poll(ptekit_npu* npu) {
  if (npu->phase == ptekit::device::ethosu::kIdle) return PTEKIT_OK;
  const int result = ethosu_wait(static_cast<ethosu_driver*>(npu->reserved_driver), false);
  if (result > 0) return PTEKIT_NPU_BUSY;
  ptekit_npu_cancel(npu);
  return result == 0 ? PTEKIT_OK : PTEKIT_NPU_FAULT;
}

// Arm's driver resets an NPU that is released while it works.
PTEKIT_SHARED ptekit_status ptekit_npu_cancel(ptekit_npu* npu) {
  using namespace ptekit::device::ethosu;
  if (npu->phase == kIdle) return PTEKIT_OK;
  ethosu_release_driver(static_cast<ethosu_driver*>(npu->reserved_driver));
  flush_after_job(npu, npu->bases);
  npu->owner = nullptr;
  npu->phase = kIdle;
  return PTEKIT_OK;
}
