#include "sim/npu/word_access.h"

#include <bit>

namespace ptekit {
namespace {

// For a core without a store that moves its base on, compilers use LDM and STM of one register.
std::optional<WordAccess> decode_multiple_access(uint32_t code, const std::array<uint32_t, 16>& registers) {
  if (!std::has_single_bit(code & 0xff)) return std::nullopt;
  const unsigned base = code >> 8 & 7;
  return WordAccess{(code & 0x0800) != 0, registers[base], static_cast<unsigned>(std::countr_zero(code)), base,
                    registers[base] + 4};
}

std::optional<WordAccess> decode_narrow_access(uint32_t code, const std::array<uint32_t, 16>& registers) {
  WordAccess access{.is_load = (code & 0x0800) != 0, .data_register = code & 7, .base_register = code >> 3 & 7};
  const bool has_immediate = (code & 0xf000) == 0x6000;
  if (!has_immediate && (code & 0xf600) != 0x5000) return std::nullopt;
  access.address = registers[access.base_register] + (has_immediate ? 4 * (code >> 6 & 31) : registers[code >> 6 & 7]);
  return access;
}

std::optional<WordAccess> decode_wide_access(uint32_t first, uint32_t second,
                                             const std::array<uint32_t, 16>& registers) {
  constexpr unsigned kPc = 15;
  WordAccess access{
      .is_load = (first & 0x10) != 0, .data_register = second >> 12, .base_register = first & 15, .length = 4};
  if (access.base_register == kPc || access.data_register == kPc) return std::nullopt;
  const uint32_t base = registers[access.base_register];
  if ((first & 0x80) != 0) {
    access.address = base + (second & 0xfff);
  } else if ((second & 0x0800) != 0) {
    const uint32_t moved = (second & 0x0200) != 0 ? base + (second & 0xff) : base - (second & 0xff);
    access.address = (second & 0x0400) != 0 ? moved : base;
    if ((second & 0x0100) != 0) access.new_base = moved;
  } else {
    access.address = base + (registers[second & 15] << (second >> 4 & 3));
  }
  return access;
}

}  // namespace

std::optional<WordAccess> decode_word_access(uint32_t instruction, const std::array<uint32_t, 16>& registers) {
  const uint32_t first = instruction & 0xffff;
  if ((first & 0xf000) == 0xc000) return decode_multiple_access(first, registers);
  return (first & 0xff60) == 0xf840 ? decode_wide_access(first, instruction >> 16, registers)
                                    : decode_narrow_access(first, registers);
}

uint32_t status_after_instruction(uint32_t xpsr) {
  constexpr uint32_t kStateBits = 0x0600fc00;
  const uint32_t state = (xpsr >> 8 & 0xfc) | (xpsr >> 25 & 3);
  const uint32_t next = (state & 7) == 0 ? 0 : (state & 0xe0) | (state << 1 & 0x1f);
  return (xpsr & ~kStateBits) | (next & 0xfc) << 8 | (next & 3) << 25;
}

}  // namespace ptekit
