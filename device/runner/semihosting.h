// Files, the console and the exit, which a simulator or a debugger provides.
#pragma once

#include <stdint.h>

// For a debugger to read where there is no console: -1 until the runner has ended.
extern "C" volatile int32_t ptekit_exit_code;

// Where the runner ends.
extern "C" [[noreturn]] void ptekit_sleep();

namespace ptekit::runner {

enum class FileMode : uint32_t { Read = 1, Write = 5 };

// Each of these ends the program if it fails.
int32_t open_file(const char* name, FileMode mode);
void read_file(int32_t file, void* data, uint32_t size);
void write_file(int32_t file, const void* data, uint32_t size);

// The first request. It is false too if nobody answers, and words then go to the board's console, if it has one.
bool command_line_is(const char* expected);

// For the fault handler, since a request that nobody answers is a fault. Returns whether this was one, and is dealt
// with.
bool skip_unanswered_request(uint32_t* frame);

void print(const char* text);
void print_decimal(uint64_t number);
void print_hex(uint32_t number);

// As ptekit's own exit codes.
enum class Exit : uint32_t { Ok = 0, Differs = 1, Refused = 3, Faulted = 5 };
[[noreturn]] void exit(Exit code);

}  // namespace ptekit::runner
