// Small ELF files made from assembly.
#pragma once

#include "base/error.h"
#include "base/process.h"
#include "format/elf.h"

namespace ptekit::testing {

// Assembles for a Cortex-M55 and links. `function NAME` starts a function.
inline ElfFile assemble(const std::string& text) {
  const TemporaryFolder folder;
  write_file(folder.path() / "test.s", bytes_of(R"(.syntax unified; .thumb
.macro function name; .global \name; .type \name, %function; .thumb_func; \name: ; .endm
)" + text + "\n"));
  const ProcessResult result = run_process(
      {"arm-none-eabi-gcc", "-mcpu=cortex-m55", "-mfloat-abi=hard", "-nostdlib", "-Wl,-e0", "test.s", "-o", "test.elf"},
      {.folder = folder.path()});
  if (!result.succeeded()) fail(ExitCode::ToolFailed, "{}", result.errors);
  return read_elf(read_file(folder.path() / "test.elf").bytes);
}

}  // namespace ptekit::testing
