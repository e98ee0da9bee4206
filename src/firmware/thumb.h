// Finds the instructions in an ELF file, and tells which cores have them.
//
// Only as much is decoded as the audit and the stack bound need. Reading the bytes themselves covers inline assembly
// and prebuilt libraries, whose build attributes prove nothing.
#pragma once

#include <vector>

#include "format/elf.h"

namespace ptekit {

struct ThumbInstruction {
  uint32_t address = 0;
  uint16_t first = 0;
  uint16_t second = 0;  // of a 32-bit instruction

  bool is_wide() const { return first >= 0xe800; }
  bool matches(uint16_t mask, uint16_t value) const { return (first & mask) == value; }
  bool second_matches(uint16_t mask, uint16_t value) const { return (second & mask) == value; }
};

// In order of address. Data among the code is told by the mapping symbols, so a stripped file is refused.
std::vector<ThumbInstruction> thumb_instructions(const ElfFile& elf);

// The InstructionGroup bits that a core needs to run it.
unsigned groups_needed(const ThumbInstruction& instruction);

}  // namespace ptekit
