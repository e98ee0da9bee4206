#include "core.h"

#include "link.h"

// No Cortex-M has over four ways, and all have lines of 32 bytes.
asm(R"(
  .syntax unified
  .section .text.ptekit_walk_data_cache, "ax", %progbits
  .global ptekit_walk_data_cache
  .type ptekit_walk_data_cache, %function
  .thumb_func
ptekit_walk_data_cache:
  ldr r3, =0xe000ed80  @ CCSIDR, which describes the cache that the next register selects
  movs r1, #0
  str r1, [r3, #4]
  dsb
  ldr r3, [r3]
  lsrs r1, r3, #13
  lsls r1, r1, #17
  lsrs r1, r1, #12     @ the last set
  ldr r2, =0x40000000  @ the step from one of four ways to the next
  lsls r3, r3, #27
  bmi 1f
  lsls r2, r2, #1      @ or of two
1:
  str r1, [r0]
  adds r1, r1, r2
  bcc 1b
  subs r1, #32
  bcs 1b
  dsb
  isb
  bx lr
  .ltorg
  .size ptekit_walk_data_cache, . - ptekit_walk_data_cache
  .text
)");

namespace ptekit::runner {
namespace {

enum ConfigurationBit : uint32_t {
  kTrapUnaligned = 1U << 3,
  kTrapDivisionByZero = 1U << 4,
  kDataCache = 1U << 16,
  kCodeCache = 1U << 17,
  kBranchPrediction = 1U << 18,
  kLoopCache = 1U << 19,  // which makes low-overhead loops so
};

enum Part : uint32_t { kCortexM55 = 0xd22, kCortexM85 = 0xd23, kCortexM52 = 0xd24 };

void synchronize() { asm volatile("dsb\n isb" ::: "memory"); }

void silence_interrupts() {
  constexpr uint32_t kClearPendingSysTickAndPendSv = 1U << 25 | 1U << 27;
  constexpr uint32_t kArmv6mParts = 0xc;
  register_at(kSysTickControl) = 0;
  register_at(kInterruptControl) = kClearPendingSysTickAndPendSv;
  const bool is_v6m = !is_mainline() && (register_at(kCpuId) >> 12 & 15) == kArmv6mParts;
  for (uint32_t offset = 0; offset < (is_v6m ? 4 : 64); offset += 4) {
    register_at(kInterruptClearEnable + offset) = UINT32_MAX;
    register_at(kInterruptClearPending + offset) = UINT32_MAX;
  }
  register_at(kSystemControl) = 0;  // which could put the core to sleep after a handler
}

void configure_mainline() {
  constexpr uint32_t kHeliumPowerState = 3U << 4;
  const uint32_t part = register_at(kCpuId) >> 4 & 0xfff;
  register_at(kFaultStatus) = UINT32_MAX;
  uint32_t configuration = register_at(kConfiguration) & ~(kTrapUnaligned | kTrapDivisionByZero);
#if __ARM_ARCH_ISA_THUMB < 2
  configuration |= kTrapUnaligned;  // as the core that it stands in for always does
#endif
  if (part == kCortexM52 || part == kCortexM55 || part == kCortexM85) {
    configuration |= kLoopCache | (part == kCortexM85 ? uint32_t{kBranchPrediction} : 0);
    register_at(kPowerStates) &= ~kHeliumPowerState;  // on, so that no instruction waits for the unit to wake
  }
  register_at(kConfiguration) = configuration;
#if defined(__ARM_FP) || defined(__ARM_FEATURE_MVE)
  constexpr uint32_t kSaveAutomatically = 3U << 30;
  constexpr uint32_t kSaveIsPending = 1;
  constexpr uint32_t kRoundingAndFlushing = 0x07c80000;
  register_at(kCoprocessorAccess) |= 15U << 20;
  register_at(kFloatContextControl) = (register_at(kFloatContextControl) | kSaveAutomatically) & ~kSaveIsPending;
  register_at(kFloatDefaults) &= ~kRoundingAndFlushing;
#endif
}

}  // namespace

void configure_core() {
  silence_interrupts();
  if (is_mainline()) configure_mainline();
  synchronize();
}

void enable_caches() {
  const BoardSettings& board = ptekit_board;
  if (board.has_code_cache != 0) {
    register_at(kInvalidateCodeCache) = 0;
    synchronize();
    register_at(kConfiguration) |= kCodeCache;
  }
  // One that is on already may hold the only copy of the stack.
  if (board.has_data_cache != 0 && (register_at(kConfiguration) & kDataCache) == 0) {
    ptekit_walk_data_cache(kInvalidateBySetAndWay);
    register_at(kConfiguration) |= kDataCache;
  }
  synchronize();
}

}  // namespace ptekit::runner
