// Reads an ELF file and audits its instructions.
#include "firmware/audit.h"
#include "harness.h"

namespace ptekit::testing {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const Target target = parse_target("cortex-m4");
  return allowing_errors([&] { audit_instructions(read_elf({data, size}), target); });
}

}  // namespace ptekit::testing
