// Tells ptekit, or else whoever reads the console, how the run goes.
#include "harness.h"
#include "semihosting.h"

namespace ptekit::runner {
namespace {

int32_t record_file = -1;

// Static, since clearing a local one may call memset, which would count as the model's code.
Record latest;

const Record& make_record(RecordKind kind, uint32_t code, int32_t step) {
  latest.kind = kind;
  latest.code = code;
  latest.step = step;
  return latest;
}

void print_failure(const Record& record) {
  print("Error: ");
  if (record.kind == kFault) {
    print("exception ");
    print_decimal(record.code);
    print(" at PC ");
    print_hex(record.pc);
    print(" with CFSR ");
    print_hex(record.fault_status);
  } else if (record.kind == kSetupFailed) {
    print(record.pc != 0 ? "the board's set-up faulted at " : "the board's set-up waited in vain for ");
    print_hex(record.code != 0 ? record.code : record.pc);
  } else if (record.kind == kGuardBroken) {
    print(record.code == kStackGuard ? "the stack passed its bound" : "a write fell outside the arena or the state");
  } else {
    print(ptekit_status_text(static_cast<ptekit_status>(record.code)));
  }
  if (record.step >= 0) {
    print(" in step ");
    print_decimal(record.step);
  }
  print("\n");
}

}  // namespace

void send_records_to(int32_t file) { record_file = file; }

void send(RecordKind kind, uint32_t code, int32_t step) {
  if (record_file >= 0) write_file(record_file, &make_record(kind, code, step), sizeof(Record));
}

void send(RecordKind kind, uint32_t code, int32_t step, const void* data, uint32_t size) {
  send(kind, code, step);
  if (record_file >= 0) write_file(record_file, data, size);
}

void stop(const Record& record) {
  if (record_file >= 0) {
    write_file(record_file, &record, sizeof record);
  } else {
    print_failure(record);
  }
  exit(record.kind == kRefused ? Exit::Refused : Exit::Faulted);
}

void stop(RecordKind kind, uint32_t code) { stop(make_record(kind, code, current_step())); }

}  // namespace ptekit::runner
