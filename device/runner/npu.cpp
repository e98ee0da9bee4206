#include "npu.h"

#include "core.h"
#include "harness.h"
#include "link.h"
#include "npu_counters.h"
#include "ptekit_npu.h"

namespace ptekit::runner {
namespace {

// Every firmware needs these two, so they count as the runtime's static data.
__attribute__((section(".bss.ptekit_model"))) ptekit_npu npu;
__attribute__((section(".bss.ptekit_model"))) ptekit_npu_config npu_config;

volatile uint32_t jobs = 0;

enum class Counting : uint8_t { Off, Wanted, On, Read };
volatile Counting counting = Counting::Off;
NpuJobCounts counts;

__attribute__((noinline)) void start_counters() {
  CoreBus bus;
  NpuCounters(bus, npu_config.registers).start();
  counting = Counting::On;
}

// The driver asks the time just before it starts a job, and then each time that it looks whether that is over. With a
// time-out it stays awake, and so the core's cycle counter runs on.
uint32_t now(void* /*context*/) {
  constexpr uint32_t kLeastCyclesBetweenLooks = 16;
  static uint32_t cycles = 0;
  if (counting == Counting::Wanted) start_counters();
  return cycles += kLeastCyclesBetweenLooks;
}

void on_npu_interrupt() {
  if (counting == Counting::On) {
    CoreBus bus;
    NpuCounters(bus, npu_config.registers).read(counts);
    counting = Counting::Read;
  }
  ptekit_npu_interrupt(&npu);
  jobs = jobs + 1;
}

// The linker script puts this at the board's interrupt number.
__attribute__((section(".vectors.npu"), used)) void (*const kNpuVector)() = &on_npu_interrupt;

void remap(void* /*context*/, const void* data, ptekit_npu_place* place) {
  for (const NpuWindow* window = ptekit_npu_windows; window->size != 0; ++window) {
    const uintptr_t offset = reinterpret_cast<uintptr_t>(data) - window->start;
    if (offset < window->size) place->address = window->npu_start + offset;
  }
}

void enable_interrupt(uint32_t number) { register_at(kInterruptSetEnable + number / 32 * 4) = 1U << number % 32; }

}  // namespace

void set_up_npu(ptekit_config& config) {
  const NpuLinkSettings& settings = ptekit_npu_link_settings;
  config.regions[PTEKIT_NPU_SCRATCH] = settings.scratch;
  config.regions[PTEKIT_FAST_SCRATCH] = settings.fast_scratch;
  config.npu = &npu;
  npu_config.registers = settings.registers;
  npu_config.sram_start = settings.sram_start;
  npu_config.sram_size = settings.sram_size;
  npu_config.flags = settings.flags;
  if (ptekit_npu_windows[0].size != 0) npu_config.remap = &remap;
  npu_config.now = &now;
  npu_config.timeout = settings.timeout_cycles;
  if (const ptekit_status status = ptekit_npu_init(&npu, &npu_config); status != PTEKIT_OK) stop(kRefused, status);
  enable_interrupt(settings.interrupt);
}

void count_next_npu_job() { counting = Counting::Wanted; }

void send_npu_counts(int32_t step) {
  if (counting == Counting::Read) send(kNpuCounts, 0, step, &counts, sizeof counts);
  counting = Counting::Off;
}

void send_npu_jobs() {
  send(kNpuJobs, jobs);
  jobs = 0;
}

}  // namespace ptekit::runner
