// Proves that firmware holds only instructions that its core has. A simulator of a larger core would run them all.
#pragma once

#include "format/elf.h"
#include "target/target.h"

namespace ptekit {

// Returns how many instructions it checked. Throws ToolFailed, naming each function that has a foreign one.
size_t audit_instructions(const ElfFile& elf, const Target& target);

}  // namespace ptekit
