// Runs the model through the public C API, in exactly the memory that ptekit reports, with guards around it.
#pragma once

#include "protocol.h"
#include "ptekit.h"

// A debugger can read these where there is no console.
extern "C" const volatile uint32_t* ptekit_cycle_counter;  // null unless calls are timed in cycles
extern "C" volatile uint64_t ptekit_cycles;                // of the last call

namespace ptekit::runner {

extern ptekit_model model;

// Makes records go to ptekit. Until then those that end the run are printed, and the others are dropped.
void send_records_to(int32_t file);
void send(RecordKind kind, uint32_t code = 0, int32_t step = -1);
void send(RecordKind kind, uint32_t code, int32_t step, const void* data, uint32_t size);

// Reports a fault, or a record of a kind that ends the run.
[[noreturn]] void stop(const Record& record);
[[noreturn]] void stop(RecordKind kind, uint32_t code);

// The step that is running or has failed, or -1.
int32_t current_step();

// Makes calls be timed, if the board or the core has a cycle counter.
void find_cycle_counter();

void load_model();

// Fills the arena and the scratch with kFillByte. Call it before writing the inputs.
void begin_call();

// Returns only if the run succeeded and left every guard whole. Sends the kCall record, and with
// `after_step` a kStep for each step.
void run_call(uint32_t entry, void (*after_step)(int32_t step) = nullptr);

const uint8_t* start_of_region(uint32_t region);

void open_job();
void run_job();

// Returns whether all passed.
bool run_linked_cases();

}  // namespace ptekit::runner
