// Makes the calls that ptekit asks for, with inputs and outputs in files.
#include "harness.h"
#include "semihosting.h"

namespace ptekit::runner {
namespace {

uint32_t read_number(int32_t file) {
  uint32_t number = 0;
  read_file(file, &number, sizeof number);
  return number;
}

}  // namespace

void run_job() {
  const int32_t job = open_file(kJobFile, FileMode::Read);
  const int32_t results = open_file(kResultFile, FileMode::Write);
  send_records_to(results);
  load_model();
  for (uint32_t calls = read_number(job); calls > 0; --calls) {
    const uint32_t entry = read_number(job);
    ptekit_tensor tensor;
    begin_call();
    for (uint32_t i = 0; ptekit_input(&model, entry, i, &tensor) == PTEKIT_OK; ++i) {
      read_file(job, tensor.data, tensor.bytes);
    }
    run_call(entry);
    for (uint32_t i = 0; ptekit_output(&model, entry, i, &tensor) == PTEKIT_OK; ++i) {
      write_file(results, tensor.data, tensor.bytes);
    }
  }
  send(kDone);
}

}  // namespace ptekit::runner
