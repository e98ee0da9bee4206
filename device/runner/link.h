// What the linker script tells the runner. No source file knows the board or the model, so a change of either is only
// a relink.
#pragma once

#include <stdint.h>

#include "ptekit.h"
#include "register_steps.h"

extern "C" {

extern const uint8_t ptekit_vectors[];
extern const uint8_t ptekit_image_start[], ptekit_image_limit[];
extern const uint32_t ptekit_image_load[];  // where the image is stored, which may be where it is used
extern const uint8_t ptekit_cases_start[], ptekit_cases_end[];
extern uint8_t ptekit_pool_start[];  // holds the arena and the state
extern uint8_t ptekit_stack_area[];  // the rest of the data memory, for the stack of an inference

extern const uint32_t ptekit_data_load[];
extern uint32_t ptekit_data_start[], ptekit_data_end[], ptekit_bss_start[], ptekit_bss_end[];
extern uint8_t ptekit_runner_stack_top[];
extern uint8_t ptekit_data_memory_end[];

// Numbers that the linker script writes out.
struct LinkSettings {
  uint32_t stack_bound;  // filled in after linking, when the code can be measured
  uint32_t arena_size;   // with the state
  uint32_t verify_image;
  ptekit_memory further_arenas[2];  // each between guards
};
extern const LinkSettings ptekit_link_settings;

struct BoardSettings {
  uint32_t has_code_cache;
  uint32_t has_data_cache;
  void (*setup_function)();                // from the board's source file, or null
  const volatile uint32_t* cycle_counter;  // null to look for the core's own
};
extern const BoardSettings ptekit_board;
extern const LinkedStep ptekit_board_steps[];

// A serial port that takes a byte at `data` when `*status & ready_mask` is `ready_value`.
struct ConsoleSettings {
  volatile uint32_t* data;  // null on a board without a console
  const volatile uint32_t* status;
  uint32_t ready_mask;
  uint32_t ready_value;
  uint32_t last_byte;      // or 0
  uint32_t takes_pointer;  // to the byte
};
extern const ConsoleSettings ptekit_console;
extern const LinkedStep ptekit_console_setup[], ptekit_console_send[];

// Only for a model that uses an NPU.
struct NpuLinkSettings {
  ptekit_memory scratch;
  ptekit_memory fast_scratch;
  uintptr_t registers;
  uint32_t interrupt;
  uintptr_t sram_start;
  size_t sram_size;
  uint32_t flags;
  uint32_t timeout_cycles;
};
extern const NpuLinkSettings ptekit_npu_link_settings;

// A memory that the NPU sees at another address than the core does.
struct NpuWindow {
  uintptr_t start;
  size_t size;  // 0 ends the list
  uint32_t npu_start;
};
extern const NpuWindow ptekit_npu_windows[];

// From the generated library.
extern const ptekit_kernel model_kernels[];
extern const size_t model_kernel_count;
}
