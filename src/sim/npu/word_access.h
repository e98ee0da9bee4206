// Decodes the Thumb instructions that load or store one word, which are those that reach a device's registers.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace ptekit {

struct WordAccess {
  bool is_load = false;
  uint32_t address = 0;
  unsigned data_register = 0;
  unsigned base_register = 0;
  std::optional<uint32_t> new_base;  // if it writes its base register back
  unsigned length = 2;               // of the instruction, in bytes
};

// `instruction` holds the four bytes at the PC. Nothing for any other instruction.
std::optional<WordAccess> decode_word_access(uint32_t instruction, const std::array<uint32_t, 16>& registers);

// xPSR once an instruction is over: inside an IT block, that moves on to the next condition.
uint32_t status_after_instruction(uint32_t xpsr);

}  // namespace ptekit
