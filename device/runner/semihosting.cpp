#include "semihosting.h"

#include "console.h"
#include "protocol.h"

volatile int32_t ptekit_exit_code = -1;

// A debugger may not see into the data cache, so that is emptied and off during a request.
//
// Through a probe, ptekit stops the core at ptekit_request_trap, answers, and goes on after the BKPT. So neither a
// server that answers semihosting itself nor one that knows nothing of it gets in the way.
extern "C" int32_t ptekit_request(uint32_t operation, uint32_t* block);
asm(R"(
  .syntax unified
  .cfi_sections .debug_frame
  .section .text.ptekit_request, "ax", %progbits
  .global ptekit_request, ptekit_request_trap, ptekit_sleep
  .type ptekit_request, %function
  .thumb_func
ptekit_request:
  .cfi_startproc
  push {r3-r7, lr}
  .cfi_def_cfa_offset 24
  .cfi_offset lr, -4
  .cfi_offset r7, -8
  .cfi_offset r6, -12
  .cfi_offset r5, -16
  .cfi_offset r4, -20
  ldr r6, =0xe000ed14  @ CCR
  ldr r7, [r6]
  lsls r2, r7, #15
  bpl 1f
  movs r4, r0
  movs r5, r1
  ldr r2, =0x10000
  eors r2, r7
  dsb
  str r2, [r6]
  ldr r0, =0xe000ef74  @ cleans and invalidates
  bl ptekit_walk_data_cache
  movs r0, r4
  movs r1, r5
1:
ptekit_request_trap:
  nop
  bkpt 0xab
  lsls r2, r7, #15
  bpl 2f
  str r7, [r6]
  dsb
  isb
2:
  pop {r3-r7, pc}
  .ltorg
  .cfi_endproc
  .size ptekit_request, . - ptekit_request

  .type ptekit_sleep, %function
  .thumb_func
ptekit_sleep:
  wfi
  b ptekit_sleep
  .size ptekit_sleep, . - ptekit_sleep
  .text
)");

namespace ptekit::runner {
namespace {

int32_t request(Request operation, uint32_t first, uint32_t second, uint32_t third = 0) {
  uint32_t block[] = {first, second, third};
  return ptekit_request(operation, block);
}

uint32_t address_of(const void* data) { return reinterpret_cast<uintptr_t>(data); }

uint32_t length_of(const char* text) {
  uint32_t length = 0;
  while (text[length] != 0) ++length;
  return length;
}

int32_t console = -1;

enum class Listener : uint8_t { Unknown, Present, Absent };
volatile Listener listener = Listener::Unknown;

void use_board_console() {
  listener = Listener::Absent;
  start_console();
}

}  // namespace

int32_t open_file(const char* name, FileMode mode) {
  const int32_t file = request(kOpen, address_of(name), static_cast<uint32_t>(mode), length_of(name));
  if (file < 0) exit(Exit::Faulted);
  return file;
}

void read_file(int32_t file, void* data, uint32_t size) {
  if (size > 0 && request(kRead, file, address_of(data), size) != 0) exit(Exit::Faulted);
}

void write_file(int32_t file, const void* data, uint32_t size) {
  if (size > 0 && request(kWrite, file, address_of(data), size) != 0) exit(Exit::Faulted);
}

bool command_line_is(const char* expected) {
  static char line[32];
  const bool failed = request(kCommandLine, address_of(line), sizeof line) != 0;  // as it does for a longer line
  if (listener == Listener::Unknown) listener = Listener::Present;
  if (listener == Listener::Absent) use_board_console();
  if (failed) return false;
  for (uint32_t at = 0; line[at] == expected[at]; ++at) {
    if (line[at] == 0) return true;
  }
  return false;
}

bool skip_unanswered_request(uint32_t* frame) {
  if (listener != Listener::Unknown || frame[0] != kCommandLine) return false;
  listener = Listener::Absent;
  frame[6] += 2;  // r0 stays as it is, which reads as a failure
  return true;
}

void print(const char* text) {
  if (listener != Listener::Absent && console < 0) {
    console = request(kOpen, address_of(":tt"), static_cast<uint32_t>(FileMode::Write), 3);
    if (console <= 0) use_board_console();  // as under Renode, which answers every request with 0
  }
  if (listener == Listener::Absent) return print_to_console(text);
  write_file(console, text, length_of(text));
}

// By subtraction: a library's division would count as the model's code.
void print_decimal(uint64_t number) {
  static const uint64_t kPowers[] = {100'000'000'000'000,
                                     10'000'000'000'000,
                                     1'000'000'000'000,
                                     100'000'000'000,
                                     10'000'000'000,
                                     1'000'000'000,
                                     100'000'000,
                                     10'000'000,
                                     1'000'000,
                                     100'000,
                                     10'000,
                                     1000,
                                     100,
                                     10,
                                     1};
  bool started = false;
  for (const uint64_t power : kPowers) {
    volatile char digit = '0';
    for (; number >= power; number -= power) digit = digit + 1;
    started = started || digit != '0' || power == 1;
    const char text[] = {digit, 0};
    if (started) print(text);
  }
}

void print_hex(uint32_t number) {
  print("0x");
  for (int shift = 28; shift >= 0; shift -= 4) {
    const char text[] = {"0123456789abcdef"[number >> shift & 15], 0};
    print(text);
  }
}

void exit(Exit code) {
  constexpr uint32_t kApplicationExit = 0x20026;
  ptekit_exit_code = static_cast<int32_t>(code);
  if (listener == Listener::Absent) end_on_console();
  request(kExitWithCode, kApplicationExit, static_cast<uint32_t>(code));
  ptekit_sleep();  // under a debugger that lacks the request
}

}  // namespace ptekit::runner
