// The core's own registers. The runner asks the core what it has, not the compiler: a Cortex-M0 build may be running on
// a Cortex-M55.
#pragma once

#include <stdint.h>

namespace ptekit::runner {

enum SystemRegister : uintptr_t {
  kSysTickControl = 0xe000e010,
  kInterruptSetEnable = 0xe000e100,
  kInterruptClearEnable = 0xe000e180,
  kInterruptClearPending = 0xe000e280,
  kCpuId = 0xe000ed00,
  kInterruptControl = 0xe000ed04,
  kSystemControl = 0xe000ed10,
  kConfiguration = 0xe000ed14,
  kFaultStatus = 0xe000ed28,
  kMemoryFaultAddress = 0xe000ed34,
  kBusFaultAddress = 0xe000ed38,
  kCoprocessorAccess = 0xe000ed88,
  kFloatContextControl = 0xe000ef34,
  kFloatDefaults = 0xe000ef3c,
  kInvalidateCodeCache = 0xe000ef50,
  kInvalidateBySetAndWay = 0xe000ef60,
  kPowerStates = 0xe001e300,
};

inline volatile uint32_t& register_at(uintptr_t address) { return *reinterpret_cast<volatile uint32_t*>(address); }

inline bool is_mainline() { return (register_at(kCpuId) >> 16 & 15) == 15; }

// The Bus of cycle_counter.h and npu_counters.h.
struct CoreBus {
  static uint32_t read(uint32_t address) { return register_at(address); }
  static void write(uint32_t address, uint32_t value) {
    register_at(address) = value;
    asm volatile("dsb" ::: "memory");
  }
};

// Undoes what a boot ROM, a loader or a debugger may have left, and turns on what the kernels need. It leaves the MPU,
// which a loader may have set up for external RAM.
void configure_core();

// Those that the board has.
void enable_caches();

// Writes each set and way of the data cache to a maintenance register. It touches no memory, not even the stack.
extern "C" void ptekit_walk_data_cache(uintptr_t maintenance_register);

}  // namespace ptekit::runner
