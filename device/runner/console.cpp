#include "console.h"

#include "link.h"
#include "semihosting.h"

namespace ptekit::runner {
namespace {

bool is_working = false;

void put(uint8_t byte) {
  const ConsoleSettings& console = ptekit_console;
  if (!is_working) return;
  while (console.ready_mask != 0 && (*console.status & console.ready_mask) != console.ready_value) {
  }
  static volatile uint8_t fetched;
  fetched = byte;
  *console.data = console.takes_pointer != 0 ? reinterpret_cast<uintptr_t>(&fetched) : byte;
  is_working = ptekit_run_steps(ptekit_console_send) == nullptr;
}

}  // namespace

void start_console() {
  is_working = ptekit_console.data != nullptr && ptekit_run_steps(ptekit_console_setup) == nullptr;
}

void print_to_console(const char* text) {
  for (; *text != 0; ++text) {
    if (*text == '\n') put('\r');
    put(static_cast<uint8_t>(*text));
  }
}

void end_on_console() {
  if (ptekit_console.last_byte != 0) put(ptekit_console.last_byte);
  ptekit_sleep();
}

}  // namespace ptekit::runner
