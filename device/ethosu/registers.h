// The control registers of the Ethos-U55, U65 and U85, as offsets from the start of the NPU's block.
#pragma once

#include <stdint.h>

namespace ptekit::device::ethosu {

enum Register : uint32_t {
  kId = 0x00,
  kStatus = 0x04,
  kCommand = 0x08,
  kReset = 0x0c,
  kQueueBase = 0x10,  // two words
  kQueueRead = 0x18,
  kQueueConfig = 0x1c,
  kQueueSize = 0x20,
  kProtection = 0x24,
  kConfig = 0x28,
  kPowerControl = 0x38,  // of the U85
  kRegionConfig = 0x3c,  // two bits for each region, which choose an access setting
  kAccess = 0x40,        // four settings: AXI limits on the U55 and U65, memory attributes on the U85
  kPortLimits = 0x50,    // of the U85: the SRAM port's, then the external port's
  kRegionBase = 0x80,    // two words for each of eight regions
};

enum StatusBit : uint32_t {
  kRunning = 1U << 0,
  kInterruptRaised = 1U << 1,
  kBusError = 1U << 2,
  kResetting = 1U << 3,
  kParseError = 1U << 4,
  kEndReached = 1U << 5,
  kWeightError = 1U << 7,  // not on the U85
  kEccError = 1U << 8,
  kBranchError = 1U << 9,  // only on the U85
  kAnyError = kBusError | kParseError | kWeightError | kEccError | kBranchError,
};

enum CommandBit : uint32_t {
  kStart = 1U << 0,
  kClearInterrupt = 1U << 1,
  kAllowClockOff = 1U << 2,
  kAllowPowerOff = 1U << 3,
};

// Written to kReset, and then read from kProtection.
enum ProtectionBit : uint32_t { kPrivileged = 1U << 0, kNonSecure = 1U << 1 };

// On the U55 and U65, access settings 0 and 1 use the SRAM port and 2 and 3 the external one. On the U85, each says.
constexpr uint32_t kAccessSettings = 4;
constexpr uint32_t kFirstExternalSetting = 2;
constexpr uint32_t kExternalAttribute = 1U << 2;

enum class Product : uint32_t { U55, U65, U85 };

constexpr Product product_of(uint32_t config_word) { return static_cast<Product>(config_word >> 28); }
constexpr uint32_t address_bits(Product product) { return product == Product::U55 ? 32 : 40; }

}  // namespace ptekit::device::ethosu
