#include "sim/npu/register_block.h"

#include "base/error.h"
#include "ethosu/registers.h"

namespace ptekit {

namespace ethosu = device::ethosu;

NpuRegisterBlock::NpuRegisterBlock(uint32_t config_word, uint32_t id_word, Wiring wiring)
    : config_word_(config_word), id_word_(id_word), wiring_(std::move(wiring)) {
  values_[ethosu::kStatus] = ethosu::kResetting;  // as just after power-on
}

uint32_t NpuRegisterBlock::read(uint32_t offset) {
  if (is_resetting() && offset != ethosu::kStatus) return 0;
  if (offset == ethosu::kId) return id_word_;
  if (offset == ethosu::kConfig) return config_word_;
  const bool is_state = offset == ethosu::kStatus || offset == ethosu::kCommand || offset == ethosu::kQueueRead ||
                        offset == ethosu::kProtection;
  if (!is_state && !is_setting(offset)) {
    fail(ExitCode::Faulted, "the firmware read the NPU's register {:#x}, which the NPU model does not have", offset);
  }
  const uint32_t value = values_[offset];
  // A reset lasts until the status has been read once, so a driver that does not wait for it is found out.
  if (offset == ethosu::kStatus) finish_reset();
  return value;
}

void NpuRegisterBlock::write(uint32_t offset, uint32_t value) {
  if (is_resetting()) {
    fail(ExitCode::Faulted, "the firmware wrote the NPU's register {:#x} before its reset was over", offset);
  }
  if (offset == ethosu::kReset) return reset(value);
  if (offset == ethosu::kCommand) return command(value);
  if (!is_setting(offset)) {
    fail(ExitCode::Faulted, "the firmware wrote the NPU's register {:#x}, which the NPU model cannot set", offset);
  }
  values_[offset] = value;
}

void NpuRegisterBlock::finish_reset() { values_[ethosu::kStatus] &= ~ethosu::kResetting; }

void NpuRegisterBlock::reset(uint32_t protection) {
  set_interrupt(false);
  values_ = {{ethosu::kStatus, ethosu::kResetting},
             {ethosu::kProtection, protection & (ethosu::kPrivileged | ethosu::kNonSecure)}};
}

void NpuRegisterBlock::command(uint32_t bits) {
  values_[ethosu::kCommand] = bits & (ethosu::kAllowClockOff | ethosu::kAllowPowerOff);
  if ((bits & ethosu::kClearInterrupt) != 0) set_interrupt(false);
  if ((bits & ethosu::kStart) == 0) return;

  QueuedJob job{place_in(ethosu::kQueueBase, values_[ethosu::kQueueConfig]), values_[ethosu::kQueueSize]};
  for (uint32_t region = 0; region < job.regions.size(); ++region) {
    job.regions[region] = place_in(ethosu::kRegionBase + 8 * region, values_[ethosu::kRegionConfig] >> 2 * region);
  }
  wiring_.run(job);
  values_[ethosu::kQueueRead] = job.command_bytes;
  values_[ethosu::kStatus] |= ethosu::kEndReached;
  set_interrupt(true);
}

void NpuRegisterBlock::set_interrupt(bool raised) {
  if (raised == ((values_[ethosu::kStatus] & ethosu::kInterruptRaised) != 0)) return;
  values_[ethosu::kStatus] ^= ethosu::kInterruptRaised;
  wiring_.set_interrupt(raised);
}

bool NpuRegisterBlock::is_resetting() const { return (values_.at(ethosu::kStatus) & ethosu::kResetting) != 0; }

bool NpuRegisterBlock::is_setting(uint32_t offset) const {
  const auto within = [&](uint32_t first, uint32_t words) { return offset % 4 == 0 && offset - first < 4 * words; };
  const bool is_u85 = ethosu::product_of(config_word_) == ethosu::Product::U85;
  return within(ethosu::kQueueBase, 2) || offset == ethosu::kQueueConfig || offset == ethosu::kQueueSize ||
         offset == ethosu::kRegionConfig || within(ethosu::kAccess, ethosu::kAccessSettings) ||
         (is_u85 && (offset == ethosu::kPowerControl || within(ethosu::kPortLimits, 2))) ||
         within(ethosu::kRegionBase, 16);
}

ptekit_npu_place NpuRegisterBlock::place_in(uint32_t offset, uint32_t access_setting) {
  const ethosu::Product product = ethosu::product_of(config_word_);
  const uint32_t setting = access_setting % ethosu::kAccessSettings;
  const bool is_external = product == ethosu::Product::U85
                               ? (values_[ethosu::kAccess + 4 * setting] & ethosu::kExternalAttribute) != 0
                               : setting >= ethosu::kFirstExternalSetting;
  const uint64_t address = uint64_t{values_[offset + 4]} << 32 | values_[offset];
  return {address % (uint64_t{1} << ethosu::address_bits(product)),
          is_external ? PTEKIT_NPU_EXTERNAL_PORT : PTEKIT_NPU_SRAM_PORT};
}

}  // namespace ptekit
