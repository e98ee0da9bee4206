// Drives an Ethos-U through its registers.
//
// Between jobs the NPU may be powered off, and forgets everything. So each job resets it, sets up its ports, says where
// the commands and the regions lie, and starts it. The NPU raises its interrupt when it stops, for whatever reason.
#include "ethosu/job.h"
#include "ethosu/registers.h"
#include "ethosu/status_text.h"

namespace ptekit::device::ethosu {

constexpr uint32_t kMostResetPolls = 100'000;

inline uint32_t read(const ptekit_npu* npu, uint32_t offset) {
  return Processor::read_register(npu->config->registers, offset);
}

inline void write(const ptekit_npu* npu, uint32_t offset, uint32_t value) {
  Processor::write_register(npu->config->registers, offset, value);
}

inline bool has_timeout(const ptekit_npu* npu) { return npu->config->now != nullptr && npu->config->timeout != 0; }

// Every write to kCommand sets these bits anew.
inline uint32_t power_while_idle(const ptekit_npu* npu) {
  return has_flag(npu, PTEKIT_NPU_STAY_POWERED) ? 0 : kAllowClockOff | kAllowPowerOff;
}

inline void call_hook(const ptekit_npu* npu, void (*hook)(void*)) {
  if (hook != nullptr) hook(npu->config->context);
}

// Until a reset is over, the NPU ignores writes, and every register but its status reads as 0.
inline bool wait_for_reset(const ptekit_npu* npu) {
  for (uint32_t polls = 0; (read(npu, kStatus) & kResetting) != 0; ++polls) {
    if (polls == kMostResetPolls) return false;
  }
  return true;
}

inline uint32_t protection_of(const ptekit_npu* npu) {
  return (has_flag(npu, PTEKIT_NPU_UNPRIVILEGED) ? 0 : uint32_t{kPrivileged}) |
         (has_flag(npu, PTEKIT_NPU_NON_SECURE) ? uint32_t{kNonSecure} : 0);
}

inline bool has_its_protection(const ptekit_npu* npu) {
  return (read(npu, kProtection) & (kPrivileged | kNonSecure)) == protection_of(npu);
}

inline ptekit_status reset(const ptekit_npu* npu) {
  if (!wait_for_reset(npu)) return PTEKIT_NPU_NOT_RESET;  // it may only just have been powered
  write(npu, kReset, protection_of(npu));
  return wait_for_reset(npu) && has_its_protection(npu) ? PTEKIT_OK : PTEKIT_NPU_NOT_RESET;
}

// Even an NPU that is to stay powered may have lost its supply while the chip slept.
inline bool needs_reset(const ptekit_npu* npu) {
  return !has_flag(npu, PTEKIT_NPU_STAY_POWERED) || (read(npu, kStatus) & (kRunning | kResetting | kAnyError)) != 0 ||
         !has_its_protection(npu);
}

// As many transactions at once as the port can have, and on the U85 bursts of 256 bytes.
inline uint32_t limits_of(const ptekit_npu* npu, uint32_t port) {
  if (npu->config->axi_limits[port] != 0) return npu->config->axi_limits[port];
  const Product product = product_of(npu->config_word);
  if (product == Product::U55) return (32 - 1) << 16 | (16 - 1) << 24;
  if (product == Product::U65) return (64 - 1) << 16 | (32 - 1) << 24;
  return (port == PTEKIT_NPU_SRAM_PORT ? (12 - 1) | (16 - 1) << 8 : (64 - 1) | (32 - 1) << 8) | 2 << 16;
}

inline void set_up_ports(const ptekit_npu* npu) {
  const bool is_u85 = product_of(npu->config_word) == Product::U85;
  for (uint32_t setting = 0; setting < kAccessSettings; ++setting) {
    const uint32_t port = setting / kFirstExternalSetting;
    write(npu, kAccess + 4 * setting, is_u85 ? port * kExternalAttribute : limits_of(npu, port));
  }
  for (uint32_t port = 0; is_u85 && port < 2; ++port) write(npu, kPortLimits + 4 * port, limits_of(npu, port));
}

inline bool can_run(const ptekit_npu* npu, const ptekit_npu_job& job) {
  constexpr uint32_t kProductVersionAndMacs = 0xf00000ff;
  constexpr uint32_t kU85PortCounts = 0x700;
  constexpr uint32_t kCustomDma = 1U << 27;
  const uint32_t same = kProductVersionAndMacs | (product_of(job.config_word) == Product::U85 ? kU85PortCounts : 0) |
                        (job.config_word & kCustomDma);
  const auto major = [](uint32_t id) { return id >> 28; };
  const auto minor = [](uint32_t id) { return id >> 20 & 0xff; };
  return ((npu->config_word ^ job.config_word) & same) == 0 && major(npu->id_word) == major(job.id_word) &&
         minor(npu->id_word) >= minor(job.id_word);
}

inline ptekit_status locate(const ptekit_npu* npu, const ptekit_memory& memory, bool is_written,
                            ptekit_npu_place& place) {
  const ptekit_npu_config& config = *npu->config;
  const auto address = reinterpret_cast<uintptr_t>(memory.data);
  place.address = memory.size > 0 ? address : 0;
  place.port = address - config.sram_start < config.sram_size ? PTEKIT_NPU_SRAM_PORT : PTEKIT_NPU_EXTERNAL_PORT;
  if (memory.size == 0) return PTEKIT_OK;
  if (config.remap != nullptr) config.remap(config.context, memory.data, &place);

  if (place.address % PTEKIT_ALIGNMENT != 0 || (is_written && shares_cache_line(npu, memory))) return PTEKIT_MISALIGNED;
  const Product product = product_of(npu->config_word);
  const auto high_word = static_cast<uint32_t>((place.address + memory.size - 1) >> 32);
  const bool is_read_only = product == Product::U55 && place.port == PTEKIT_NPU_EXTERNAL_PORT;
  const bool is_beyond = high_word >> (address_bits(product) - 32) != 0 || place.port > PTEKIT_NPU_EXTERNAL_PORT;
  return is_beyond || (is_written && is_read_only) ? PTEKIT_NPU_UNREACHABLE : PTEKIT_OK;
}

inline void write_address(const ptekit_npu* npu, uint32_t offset, uint64_t address) {
  write(npu, offset, static_cast<uint32_t>(address));
  if (product_of(npu->config_word) != Product::U55) write(npu, offset + 4, static_cast<uint32_t>(address >> 32));
}

// Returns whether the job has stopped. An interrupt from before the job, or from the NPU's counters, changes nothing.
inline bool take_interrupt(ptekit_npu* npu) {
  if ((read(npu, kStatus) & kInterruptRaised) == 0) return false;
  write(npu, kCommand, kClearInterrupt | (npu->phase == kIdle ? power_while_idle(npu) : 0));
  const uint32_t status = read(npu, kStatus);
  if (npu->phase != kWorking || (status & (kRunning | kAnyError)) == kRunning) return false;
  npu->status_register = status;
  npu->phase = kStopped;
  return true;
}

inline void end_job(ptekit_npu* npu) {
  write(npu, kCommand, power_while_idle(npu));
  flush_after_job(npu, npu->bases);
  npu->owner = nullptr;
  npu->phase = kIdle;
}

inline void wait(const ptekit_npu* npu) {
  if (npu->config->wait != nullptr) return npu->config->wait(npu->config->context);
  // Without a hook, it sleeps only if nothing but the interrupt can end the wait.
  if (!has_flag(npu, PTEKIT_NPU_NO_INTERRUPT) && !has_timeout(npu)) Processor::sleep();
}

}  // namespace ptekit::device::ethosu

PTEKIT_SHARED ptekit_status ptekit_npu_init(ptekit_npu* npu, const ptekit_npu_config* config) {
  using namespace ptekit::device::ethosu;
  set_up_handle(npu, config);
  const bool is_ready = wait_for_reset(npu);
  npu->config_word = read(npu, kConfig);
  npu->id_word = read(npu, kId);
  // Where no NPU is, a bus gives all zeros or all ones.
  if ((is_ready && npu->id_word == 0) || product_of(npu->config_word) > Product::U85) return PTEKIT_NO_NPU;
  if (!is_ready) return PTEKIT_NPU_NOT_RESET;
  const ptekit_status status = reset(npu);
  write(npu, kCommand, power_while_idle(npu));
  return status;
}

PTEKIT_SHARED ptekit_status ptekit_npu_start(ptekit_npu* npu, const ptekit_npu_job* job) {
  using namespace ptekit::device::ethosu;
  if (npu->phase != kIdle) return PTEKIT_NPU_BUSY;
  if (!can_run(npu, *job)) return PTEKIT_OTHER_NPU;
  ptekit_npu_place commands;
  ptekit_npu_place regions[PTEKIT_JOB_REGION_COUNT];
  ptekit_status status = locate(npu, job->commands, false, commands);
  for (uint32_t region = 0; region < PTEKIT_JOB_REGION_COUNT && status == PTEKIT_OK; ++region) {
    status = locate(npu, job->regions[region], region != PTEKIT_JOB_WEIGHTS, regions[region]);
  }
  if (status == PTEKIT_OK && needs_reset(npu)) status = reset(npu);
  if (status != PTEKIT_OK) return status;

  write(npu, kCommand, 0);  // keeps the clock and the power on
  set_up_ports(npu);
  flush_before_job(npu, *job, npu->bases);
  write_address(npu, kQueueBase, commands.address);
  write(npu, kQueueSize, job->commands.size);
  write(npu, kQueueConfig, commands.port * kFirstExternalSetting);
  uint32_t settings = 0;
  for (uint32_t region = 0; region < PTEKIT_JOB_REGION_COUNT; ++region) {
    write_address(npu, kRegionBase + 8 * region, regions[region].address);
    // Each setting has its own count of transactions, so regions that share a port take different ones.
    settings |= (regions[region].port * kFirstExternalSetting + (region != PTEKIT_JOB_SCRATCH ? 1 : 0)) << 2 * region;
  }
  write(npu, kRegionConfig, settings);

  call_hook(npu, npu->config->begin);
  if (has_timeout(npu)) npu->start_time = npu->config->now(npu->config->context);
  npu->phase = kWorking;
  Processor::barrier();
  write(npu, kCommand, kStart);
  return PTEKIT_OK;
}

PTEKIT_SHARED void ptekit_npu_interrupt(ptekit_npu* npu) {
  using namespace ptekit::device::ethosu;
  if (!take_interrupt(npu)) return;
  Processor::send_event();
  call_hook(npu, npu->config->wake);
}

PTEKIT_SHARED ptekit_status ptekit_npu_poll(ptekit_npu* npu) {
  using namespace ptekit::device::ethosu;
  if (npu->phase == kIdle) return PTEKIT_OK;
  // The clock is read first, so that a thread that was held up does not take a finished job for a late one.
  const ptekit_npu_config& config = *npu->config;
  const bool is_late = has_timeout(npu) && config.now(config.context) - npu->start_time > config.timeout;
  if (has_flag(npu, PTEKIT_NPU_NO_INTERRUPT)) take_interrupt(npu);
  const bool has_stopped = npu->phase == kStopped;
  if (!has_stopped && !is_late) return PTEKIT_NPU_BUSY;

  if (!has_stopped) npu->status_register = read(npu, kStatus);
  npu->command_offset = read(npu, kQueueRead);
  if (has_stopped && (npu->status_register & (kEndReached | kAnyError)) == kEndReached) {
    call_hook(npu, config.end);
    end_job(npu);
    return PTEKIT_OK;
  }
  ptekit_npu_cancel(npu);
  return has_stopped ? PTEKIT_NPU_FAULT : PTEKIT_NPU_TIMEOUT;
}

PTEKIT_SHARED ptekit_status ptekit_npu_cancel(ptekit_npu* npu) {
  using namespace ptekit::device::ethosu;
  if (npu->phase == kIdle) return PTEKIT_OK;
  call_hook(npu, npu->config->end);
  const ptekit_status status = reset(npu);
  end_job(npu);
  return status;
}

PTEKIT_SHARED ptekit_status ptekit_npu_run(ptekit_npu* npu, const ptekit_npu_job* job) {
  using namespace ptekit::device::ethosu;
  call_hook(npu, npu->config->lock);
  ptekit_status status = ptekit_npu_start(npu, job);
  if (status == PTEKIT_OK) {
    while ((status = ptekit_npu_poll(npu)) == PTEKIT_NPU_BUSY) wait(npu);
  }
  call_hook(npu, npu->config->unlock);
  return status;
}
