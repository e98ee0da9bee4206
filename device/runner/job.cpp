// Makes the calls that ptekit asks for, with inputs and outputs in files.
#include "harness.h"
#include "semihosting.h"

namespace ptekit::runner {
namespace {

int32_t job;
int32_t results;
Watch next_watch;

uint32_t read_number(int32_t file) {
  uint32_t number = 0;
  read_file(file, &number, sizeof number);
  return number;
}

// Jumps only go forwards, so the watches of a branch that was not taken are simply passed over.
void send_watched(int32_t step) {
  for (; next_watch.step <= step; read_file(job, &next_watch, sizeof next_watch)) {
    if (next_watch.step < step) continue;
    send(kWatched, 0, step, start_of_region(next_watch.region) + next_watch.offset, next_watch.bytes);
  }
}

void run_watched_call(uint32_t entry) {
  read_file(job, &next_watch, sizeof next_watch);
  run_call(entry, &send_watched);
  send_watched(kEndOfWatches - 1);
}

}  // namespace

void open_job() {
  job = open_file(kJobFile, FileMode::Read);
  results = open_file(kResultFile, FileMode::Write);
  send_records_to(results);
}

void run_job() {
  load_model();
  for (uint32_t calls = read_number(job); calls > 0; --calls) {
    const uint32_t request = read_number(job);
    const uint32_t entry = request & ~(kHasWatches | kIsMeasured);
    if ((request & kIsMeasured) != 0 && ptekit_cycle_counter == nullptr) find_cycle_counter();
    ptekit_tensor tensor;
    begin_call();
    for (uint32_t i = 0; ptekit_input(&model, entry, i, &tensor) == PTEKIT_OK; ++i) {
      read_file(job, tensor.data, tensor.bytes);
    }
    if ((request & kHasWatches) == 0) {
      run_call(entry);
    } else {
      run_watched_call(entry);
    }
    for (uint32_t i = 0; ptekit_output(&model, entry, i, &tensor) == PTEKIT_OK; ++i) {
      write_file(results, tensor.data, tensor.bytes);
    }
  }
  send(kDone);
}

}  // namespace ptekit::runner
