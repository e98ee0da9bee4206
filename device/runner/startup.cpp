// The vector table, the way from reset to the runner, and the fault handler, for any Cortex-M.
//
// Whatever started the runner may have left anything in the core. Interrupts stay masked until RAM is ready.
#include "core.h"
#include "harness.h"
#include "link.h"
#include "semihosting.h"

namespace ptekit::runner {
namespace {

// An image that has to lie in RAM is stored in flash.
void copy_image() {
  // Through a volatile, since a compiler may take two symbols for two addresses.
  const void* volatile stored = ptekit_image_load;
  if (stored == ptekit_image_start) return;
  auto* words = reinterpret_cast<volatile uint32_t*>(reinterpret_cast<uintptr_t>(ptekit_image_start));
  const uintptr_t bytes = ptekit_image_limit - ptekit_image_start;
  for (uintptr_t i = 0; 4 * i < bytes; ++i) words[i] = ptekit_image_load[i];
}

// Returns whether ptekit has a job.
bool initialize() {
  const uint32_t* initial = ptekit_data_load;
  for (volatile uint32_t* word = ptekit_data_start; word < ptekit_data_end; ++word) *word = *initial++;
  for (volatile uint32_t* word = ptekit_bss_start; word < ptekit_bss_end; ++word) *word = 0;
  asm volatile("cpsie i" ::: "memory");
  const bool has_job = command_line_is(kJobCommand);
  if (has_job) open_job();
  return has_job;
}

// Apart from ptekit_boot, so that no floating-point register is touched before the FPU is on.
[[noreturn]] __attribute__((noinline)) void start() {
  if (ptekit_board.setup_function != nullptr) ptekit_board.setup_function();
  enable_caches();
  const bool has_job = initialize();
  copy_image();
  if (!has_job) exit(run_linked_cases() ? Exit::Ok : Exit::Differs);
  run_job();
  exit(Exit::Ok);
}

[[noreturn]] void report_failed_setup(const LinkedStep* step, uint32_t fault_pc) {
  initialize();
  static Record record;
  record.kind = kSetupFailed;
  record.code = step != nullptr ? step->address : 0;
  record.step = -1;
  record.pc = fault_pc;
  stop(record);
}

// The frame is what the core pushed: r0 to r3, r12, lr, pc and xPSR.
enum FrameWord { kR0, kR1, kPc = 6, kStatus };

// Only a thread can find out whether a debugger listens, so the handler returns to the report.
void divert_failed_setup(uint32_t* frame) {
  constexpr uint32_t kThumb = 1U << 24;
  constexpr uint32_t kWasRealigned = 1U << 9;
  const bool is_in_list = frame[kPc] >= (reinterpret_cast<uintptr_t>(&ptekit_run_steps) & ~1U) &&
                          frame[kPc] < reinterpret_cast<uintptr_t>(ptekit_run_steps_end);
  if (!is_in_list) frame[kR0] = 0;
  frame[kR1] = frame[kPc];
  frame[kPc] = reinterpret_cast<uintptr_t>(&report_failed_setup) & ~1U;
  frame[kStatus] = kThumb | (frame[kStatus] & kWasRealigned);
}

}  // namespace

extern "C" [[noreturn]] __attribute__((used)) void ptekit_boot(const LinkedStep* failed_step) {
  configure_core();
  if (failed_step != nullptr) report_failed_setup(failed_step, 0);
  start();
}

// No RAM is touched until the board's list is done. Instructions that some cores lack are run only if the core has
// them, and are written as numbers, which neither the assembler nor the audit refuses.
extern "C" __attribute__((naked)) void ptekit_reset_handler() {
  asm(R"(
    .syntax unified
    cpsid i
    movs r0, #0
    ldr r3, =0xe000ed00
    ldr r2, [r3]            @ CPUID
    lsls r1, r2, #16
    lsrs r1, r1, #28
    cmp r1, #0xc
    beq 1f                  @ older than Armv8-M
    .short 0xf380, 0x880a   @ msr msplim, r0
    .short 0xf380, 0x880b   @ msr psplim, r0
1:  lsls r1, r2, #15
    bpl 2f                  @ not a mainline core
    .short 0xf380, 0x8811   @ msr basepri, r0
    .short 0xf380, 0x8813   @ msr faultmask, r0
2:  msr control, r0
    isb
    ldr r0, =ptekit_runner_stack_top
    mov sp, r0

    lsls r1, r2, #16
    lsrs r1, r1, #20
    ldr r2, =0xc20
    cmp r1, r2
    beq 3f                  @ a Cortex-M0 has its vector table at 0
    ldr r0, =ptekit_vectors
    str r0, [r3, #8]
    dsb
3:  ldr r0, =ptekit_board_steps
    bl ptekit_run_steps

    mrs r1, ipsr
    cmp r1, #0
    beq 4f
    sub sp, #32             @ started from a handler, so it returns from that
    str r0, [sp]
    ldr r1, =ptekit_boot
    subs r1, #1
    str r1, [sp, #24]
    ldr r1, =0x01000000
    str r1, [sp, #28]
    ldr r1, =0xfffffff9
    bx r1
4:  bl ptekit_boot
    .ltorg
  )");
}

extern "C" __attribute__((used)) void ptekit_report_fault(uint32_t* frame, uint32_t exception, uint32_t is_masked) {
  constexpr uint32_t kMemoryAddressValid = 1U << 7;
  constexpr uint32_t kStackingFailed = 1U << 4 | 1U << 12;
  if (is_masked != 0) return divert_failed_setup(frame);
  if (skip_unanswered_request(frame)) return;
  static Record record;
  record.kind = kFault;
  record.code = exception;
  record.step = current_step();
  if (is_mainline()) {
    record.fault_status = register_at(kFaultStatus);
    const bool from_mpu = (record.fault_status & kMemoryAddressValid) != 0;
    record.fault_address = register_at(from_mpu ? kMemoryFaultAddress : kBusFaultAddress);
  }
  if ((record.fault_status & kStackingFailed) == 0) record.pc = frame[kPc];
  stop(record);
}

// Bit 2 of the return code tells which stack holds the frame.
extern "C" __attribute__((naked)) void ptekit_fault_handler() {
  asm(R"(
    .syntax unified
    mrs r0, msp
    mov r1, lr
    lsls r1, r1, #29
    bpl 1f
    mrs r0, psp
1:  mrs r1, ipsr
    mrs r2, primask
    push {r0, lr}
    bl ptekit_report_fault
    pop {r0, pc}
  )");
}

struct VectorTable {
  const void* stack;
  void (*reset)();
  void (*exceptions[14])();
};

constexpr auto kOnFault = &ptekit_fault_handler;

__attribute__((section(".vectors"), used))
const VectorTable kVectors = {ptekit_runner_stack_top,
                              &ptekit_reset_handler,
                              {kOnFault, kOnFault, kOnFault, kOnFault, kOnFault, kOnFault, kOnFault, kOnFault, kOnFault,
                               kOnFault, kOnFault, kOnFault, kOnFault, kOnFault}};

}  // namespace ptekit::runner
