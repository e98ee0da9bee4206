#include "npu.h"

enum { kInterrupt = 56 };

ptekit_npu npu;

static const ptekit_npu_config config = {.registers = 0x48102000, .sram_start = 0x31000000, .sram_size = 2 << 20};

static void npu_handler(void) { ptekit_npu_interrupt(&npu); }

/* The linker script puts this in the vector table. */
__attribute__((section(".vectors.npu"), used)) static void (*const vector)(void) = npu_handler;

ptekit_status npu_start(void) {
  const ptekit_status status = ptekit_npu_init(&npu, &config);
  ((volatile uint32_t*)0xe000e100)[kInterrupt / 32] = 1U << kInterrupt % 32; /* NVIC_ISER */
  return status;
}
