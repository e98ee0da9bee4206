#include "harness.h"

#include "core.h"
#include "cycle_counter.h"
#include "link.h"
#include "npu.h"
#include "semihosting.h"

// Calls function(model, entry) on the process stack at `top`. Faults are handled on the main stack, so they can be
// reported whatever became of this one. A debugger's backtrace ends here.
extern "C" ptekit_status call_on_stack(ptekit_model* model, uint32_t entry, uintptr_t function, uint8_t* top);
extern "C" void one_instruction();
asm(R"(
  .syntax unified
  .cfi_sections .debug_frame
  .section .text.call_on_stack, "ax", %progbits
  .type call_on_stack, %function
  .thumb_func
call_on_stack:
  .cfi_startproc
  .cfi_undefined lr
  push {r4, lr}
  msr psp, r3
  mrs r3, control
  adds r3, #2
  msr control, r3
  isb
  blx r2
  mrs r3, control
  subs r3, #2
  msr control, r3
  isb
  pop {r4, pc}
  .cfi_endproc
  .size call_on_stack, . - call_on_stack

  .type one_instruction, %function
  .thumb_func
one_instruction:
  bx lr
  .size one_instruction, . - one_instruction
  .text
)");

const volatile uint32_t* ptekit_cycle_counter;
volatile uint64_t ptekit_cycles;

namespace ptekit::runner {

// Every firmware needs this handle, so it counts as the runtime's static data.
__attribute__((section(".bss.ptekit_model"))) ptekit_model model;

namespace {

constexpr uint32_t kFillWord = kFillByte * 0x01010101U;

ptekit_config config;
bool loaded = false;

uint8_t* stack_bottom() { return ptekit_stack_area + kGuardBytes; }
uint8_t* stack_top() { return stack_bottom() + ptekit_link_settings.stack_bound; }

uint32_t aligned(uint32_t size) { return (size + PTEKIT_ALIGNMENT - 1) & -PTEKIT_ALIGNMENT; }

void fill(uint8_t* start, const uint8_t* end) {
  for (; start < end; start += 4) *reinterpret_cast<volatile uint32_t*>(start) = kFillWord;
}

// The first byte from `start` that was written to, else `end`.
const uint8_t* first_written(const uint8_t* start, const uint8_t* end) {
  while (start < end && *start == kFillByte) ++start;
  return start;
}

void check_guards(const void* data, uint32_t size, Guard guard) {
  const auto* start = static_cast<const uint8_t*>(data);
  const uint8_t* limit = start + size + kGuardBytes;
  if (first_written(start - kGuardBytes, start) != start || first_written(start + size, limit) != limit) {
    stop(kGuardBroken, guard);
  }
}

template <class Function>
void run_checked(Function* function, uint32_t entry) {
  const ptekit_status status = call_on_stack(&model, entry, reinterpret_cast<uintptr_t>(function), stack_top());
  if (status != PTEKIT_OK) stop(kFailed, status);
}

__attribute__((noinline)) ptekit_status call_in_cycles(uintptr_t function, CycleSum& sum) {
  const volatile uint32_t* counter = ptekit_cycle_counter;
  const uint32_t before = *counter;
  const ptekit_status status = call_on_stack(&model, 0, function, stack_top());
  sum.add(before, *counter);
  return status;
}

// Sending stops the core and empties its cache, so the times wait in the RAM that the firmware leaves free.
class StepLog {
 public:
  StepLog() {
    uint8_t* const free = stack_top() + kGuardBytes;
    const uint32_t room = free < ptekit_data_memory_end ? (ptekit_data_memory_end - free) / sizeof(StepTime) : 0;
    times_ = room > 0 ? reinterpret_cast<StepTime*>(free) : &only_time_;
    capacity_ = room > 0 ? room : 1;
  }

  void add(int32_t step, uint32_t cycles) {
    if (count_ == capacity_) flush();
    times_[count_].step = step;
    times_[count_++].cycles = cycles;
  }

  void flush() {
    send(kStepTimes, count_, -1, times_, count_ * sizeof(StepTime));
    count_ = 0;
  }

 private:
  StepTime only_time_;
  StepTime* times_;
  uint32_t capacity_;
  uint32_t count_ = 0;
};

uint64_t run_in_cycles(uint32_t entry) {
  static CycleSum sum;
  sum.overhead = 0;
  for (int round = 0; round < 2; ++round) {  // the first one fills any cache
    sum.total = 0;
    call_in_cycles(reinterpret_cast<uintptr_t>(&one_instruction), sum);
  }
  sum.overhead = static_cast<uint32_t>(sum.total);
  sum.total = 0;
  run_checked(&ptekit_start, entry);
  StepLog log;
  for (int32_t step = current_step(); step >= 0; step = current_step()) {
    const uint64_t before = sum.total;
    count_next_npu_job();
    const ptekit_status status = call_in_cycles(reinterpret_cast<uintptr_t>(&ptekit_step), sum);
    if (status != PTEKIT_OK) stop(kFailed, status);
    log.add(step, static_cast<uint32_t>(sum.total - before));
    send_npu_counts(step);
  }
  log.flush();
  return sum.total;
}

}  // namespace

const uint8_t* start_of_region(uint32_t region) { return static_cast<const uint8_t*>(config.regions[region].data); }

int32_t current_step() { return loaded ? ptekit_next_step(&model) : -1; }

void find_cycle_counter() {
  CoreBus bus;
  ptekit_cycle_counter = ptekit_board.cycle_counter;
  if (ptekit_cycle_counter == nullptr) {
    ptekit_cycle_counter = reinterpret_cast<const volatile uint32_t*>(uintptr_t{start_cycle_counter(bus)});
  }
}

void load_model() {
  config.image = ptekit_image_start;
  config.kernels = model_kernels;
  config.kernel_count = model_kernel_count;
  if (ptekit_link_settings.verify_image != 0) {
    const ptekit_status status = ptekit_verify(ptekit_image_start, ptekit_image_limit - ptekit_image_start);
    if (status != PTEKIT_OK) stop(kRefused, status);
  }

  // Each region gets what the image asks for and no more, even where more is reserved.
  uint32_t room = ptekit_link_settings.arena_size;
  uint8_t* next = ptekit_pool_start + kGuardBytes;
  for (uint32_t region = PTEKIT_ARENA; region <= PTEKIT_STATE; ++region) {
    const uint32_t size = ptekit_region_size(config.image, region);
    if (size > room) stop(kRefused, PTEKIT_REGION_TOO_SMALL);
    config.regions[region].data = next;
    config.regions[region].size = size;
    room -= size;
    next += aligned(size) + kGuardBytes;
  }
  fill(ptekit_pool_start, next);
  for (uint32_t region = PTEKIT_ARENA2; region <= PTEKIT_ARENA3; ++region) {
    const ptekit_memory& reserved = ptekit_link_settings.further_arenas[region - PTEKIT_ARENA2];
    const uint32_t size = ptekit_region_size(config.image, region);
    if (size > reserved.size) stop(kRefused, PTEKIT_REGION_TOO_SMALL);
    config.regions[region].data = reserved.data;
    config.regions[region].size = size;
    auto* const start = static_cast<uint8_t*>(reserved.data);
    if (size != 0) fill(start - kGuardBytes, start + size + kGuardBytes);
  }
  set_up_npu(config);
  if (const ptekit_status status = ptekit_init(&model, &config); status != PTEKIT_OK) stop(kRefused, status);
  loaded = true;
}

void begin_call() {
  for (uint32_t region = 0; region < PTEKIT_REGION_COUNT; ++region) {
    auto* start = static_cast<uint8_t*>(config.regions[region].data);
    if (region != PTEKIT_STATE) fill(start, start + config.regions[region].size);
  }
  fill(ptekit_stack_area, stack_top() + kGuardBytes);
}

void run_call(uint32_t entry, void (*after_step)(int32_t step)) {
  if (ptekit_cycle_counter != nullptr) {
    ptekit_cycles = run_in_cycles(entry);
  } else if (after_step != nullptr) {
    run_checked(&ptekit_start, entry);
    for (int32_t step = current_step(); step >= 0; step = current_step()) {
      run_checked(&ptekit_step, 0);
      send(kStep, 0, step);
      after_step(step);
    }
  } else {
    run_checked(&ptekit_run, entry);
  }
  check_guards(stack_bottom(), ptekit_link_settings.stack_bound, kStackGuard);
  check_guards(config.regions[PTEKIT_ARENA].data, config.regions[PTEKIT_ARENA].size, kArenaGuard);
  for (uint32_t region = PTEKIT_ARENA2; region <= PTEKIT_ARENA3; ++region) {
    const ptekit_memory& arena = config.regions[region];
    if (arena.size != 0) check_guards(arena.data, arena.size, kArenaGuard);
  }
  check_guards(config.regions[PTEKIT_STATE].data, config.regions[PTEKIT_STATE].size, kStateGuard);
  send_npu_jobs();
  send(kCall, stack_top() - first_written(stack_bottom(), stack_top()));
}

}  // namespace ptekit::runner
