// Checks the test cases of a bundle on the device, with no help from ptekit.
#include "runtime/cases.h"

#include "harness.h"
#include "link.h"
#include "semihosting.h"

namespace ptekit::runner {
namespace {

using device::CaseHeader;
using device::CaseReader;
using device::CaseTensor;

// An image at an address may be of another model than the cases are.
void require_match(ptekit_status status, const ptekit_tensor& tensor, const CaseTensor& expected) {
  if (status != PTEKIT_OK || tensor.bytes != expected.bytes) stop(kRefused, PTEKIT_NO_SUCH_INDEX);
}

void write_input(CaseReader& reader, uint32_t entry, uint32_t index) {
  const auto& given = reader.take<CaseTensor>();
  const uint8_t* bytes = reader.take_bytes(given.bytes);
  ptekit_tensor tensor;
  require_match(ptekit_input(&model, entry, index, &tensor), tensor, given);
  for (uint32_t at = 0; at < given.bytes; ++at) static_cast<uint8_t*>(tensor.data)[at] = bytes[at];
}

bool check_output(CaseReader& reader, uint32_t entry, uint32_t index) {
  const auto& expected = reader.take<CaseTensor>();
  const uint8_t* lowest = reader.take_bytes(2 * expected.bytes);
  const uint8_t* highest = lowest + expected.bytes;
  ptekit_tensor tensor;
  require_match(ptekit_output(&model, entry, index, &tensor), tensor, expected);
  for (uint32_t at = 0; at < expected.bytes; at += expected.element_size) {
    if (!device::is_acceptable(static_cast<const uint8_t*>(tensor.data) + at, lowest + at, highest + at, expected)) {
      print("output ");
      print_decimal(index);
      print(" differs at byte ");
      print_decimal(at);
      print("\n");
      return false;
    }
  }
  return true;
}

void print_cycles() {
  if (ptekit_cycle_counter == nullptr) return;
  print("Inference: ");
  print_decimal(ptekit_cycles);
  print(" cycles\n");
}

void run_without_cases() {
  if (ptekit_cycle_counter == nullptr) return print("The model loads. It has no test cases, so nothing was run.\n");
  print("The model has no test cases, so it is timed on zeros.\n");
  begin_call();
  ptekit_tensor tensor;
  for (uint32_t i = 0; ptekit_input(&model, 0, i, &tensor) == PTEKIT_OK; ++i) {
    for (uint32_t at = 0; at < tensor.bytes; ++at) static_cast<volatile uint8_t*>(tensor.data)[at] = 0;
  }
  run_call(0);
  print_cycles();
}

}  // namespace

bool run_linked_cases() {
  find_cycle_counter();
  load_model();
  if (&ptekit_cases_start[0] == &ptekit_cases_end[0]) {
    run_without_cases();
    return true;
  }
  CaseReader reader(ptekit_cases_start);
  const uint32_t count = reader.take<uint32_t>();
  bool all_passed = true;
  for (uint32_t index = 0; index < count; ++index) {
    const auto& header = reader.take<CaseHeader>();
    begin_call();
    for (uint32_t i = 0; i < header.input_count; ++i) write_input(reader, header.entry, i);
    run_call(header.entry);
    print_cycles();
    bool passed = true;
    for (uint32_t i = 0; i < header.output_count; ++i) passed = check_output(reader, header.entry, i) && passed;
    print("TEST: BundleIO index[");
    print_decimal(index);
    print(passed ? "] Test_result: PASS\n" : "] Test_result: FAIL\n");
    all_passed = all_passed && passed;
  }
  return all_passed;
}

}  // namespace ptekit::runner
