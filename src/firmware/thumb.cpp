#include "firmware/thumb.h"

#include <algorithm>

#include "base/error.h"
#include "target/target.h"

namespace ptekit {
namespace {

unsigned narrow_groups(const ThumbInstruction& in) {
  if (in.matches(0xf500, 0xb100)) return kAfterV6M;                        // CBZ, CBNZ
  if (in.matches(0xff00, 0xbf00) && (in.first & 15) != 0) return kThumb2;  // IT
  return in.matches(0xff07, 0x4704) ? kV8M : 0U;                           // BXNS, BLXNS
}

unsigned special_register_groups(unsigned number) {
  if (number >= 17 && number <= 19) return kThumb2;                  // BASEPRI, FAULTMASK
  return number == 10 || number == 11 || number >= 128 ? kV8M : 0U;  // stack limits, non-secure aliases
}

unsigned branch_and_control_groups(const ThumbInstruction& in) {
  if (in.second_matches(0xd000, 0xd000)) return 0;          // BL
  if (in.second_matches(0xd000, 0x9000)) return kAfterV6M;  // B.W
  if (in.second_matches(0xd000, 0xc000)) {                  // low-overhead loops
    const bool plain_loop_end = in.matches(0xffdf, 0xf00f) && in.second_matches(0xf000, 0xc000);
    return in.matches(0xffc0, 0xf000) && !plain_loop_end ? kHeliumInteger : kV81M;
  }
  if (in.matches(0xfff0, 0xf380) || in.first == 0xf3ef) return special_register_groups(in.second & 0xff);
  if (in.first == 0xf3bf) return in.second_matches(0xf0, 0x20) ? kAfterV6M : 0U;  // CLREX, else a barrier
  return in.matches(0xfff0, 0xf7f0) ? 0U : kThumb2;                               // UDF.W
}

// Helium's data processing in the encodings that begin 0xef and 0xff.
bool is_float_vector_operation(const ThumbInstruction& in) {
  const unsigned opcode = in.second >> 8 & 15;
  const bool bit4 = (in.second & 0x10) != 0;
  if (in.matches(0x80, 0)) return opcode == 13 || opcode == 15 || (opcode == 12 && bit4);
  if (bit4) return opcode >= 12 && !in.matches(0x38, 0);  // fixed-point VCVT, not a move of an immediate
  return in.matches(0xffb0, 0xffb0) && (in.matches(3, 3) || (!in.matches(3, 0) && (opcode & 4) != 0));
}

// Helium's in the space of coprocessors 14 and 15, where floats take the size 0b11 and share it with a few others.
bool is_float_vector_extension(const ThumbInstruction& in) {
  const bool fifteen = (in.second & 0x100) != 0;
  const bool odd = (in.first & 1) != 0;
  if (in.matches(0xeffc, 0xeeec)) return fifteen;  // VMAXNMV, VMINNMV
  if (!in.matches(0xefb0, 0xee30)) return false;
  if ((in.second & 0x40) != 0) {                                                    // with a scalar operand
    if (fifteen) return odd ? (in.second & 15) != 13 : in.second_matches(0x20, 0);  // VCMP, not VPST; VADD, VSUB
    return odd && !in.second_matches(0x1020, 0x1020);                               // VFMA, VMUL, not a shift
  }
  if (fifteen) return odd && !in.second_matches(0x1001, 0x0001);  // VCMP, not VPSEL
  return !odd || (in.matches(15, 15) && (in.second & 1) != 0);    // VCMUL; VCVTB, VMAXNMA
}

unsigned scalar_float_groups(const ThumbInstruction& in, unsigned coprocessor) {
  // Half precision, VINS and VMOVX, and the moves of FPCXT.
  const bool is_new = coprocessor == 9 || in.matches(0xffbf, 0xfeb0) ||
                      (in.matches(0xffee, 0xeeee) && coprocessor == 10 && (in.second & 0x10) != 0);
  const unsigned version = is_new ? kV81M : 0U;
  const bool is_double = coprocessor == 11;
  if (in.matches(0xffe0, 0xec20)) return kV8M | kThumb2;                  // VLSTM, VLLDM
  if (in.matches(0x0200, 0)) return kFloatRegisters | version;            // loads, stores and moves of pairs
  if ((in.second & 0x10) != 0) {                                          // to and from a core register
    if (in.matches(0xffee, 0xeeec) && !is_double) return kHeliumInteger;  // VPR, P0
    const bool whole_word = in.matches(0xffc0, 0xee00) && in.second_matches(0x60, 0);
    return is_double && !whole_word ? kHeliumInteger : kFloatRegisters | version;
  }
  if (in.matches(0xffbf, 0xeeb0) && in.second_matches(0xc0, 0x40)) return is_double ? kDoubleMove : kFloatRegisters;
  if (in.matches(0xffbf, 0xeeb7) && in.second_matches(0xc0, 0xc0)) return kFloatDouble;  // VCVT between the two
  const bool rounds = in.matches(0xffbe, 0xeeb6) && (in.second & 0x40) != 0;
  return kFloatSingle | version | (is_double ? kFloatDouble : 0U) | (rounds || in.first >= 0xfe00 ? kFloatV5 : 0U);
}

unsigned coprocessor_groups(const ThumbInstruction& in) {
  const unsigned coprocessor = in.second >> 8 & 15;
  if (in.matches(0xef00, 0xef00)) return is_float_vector_operation(in) ? kHeliumFloat : kHeliumInteger;
  if (in.matches(0xfe00, 0xec00) && in.second_matches(0x1f80, 0x0f80)) {  // VLDR and VSTR of a system register
    return in.matches(0x40, 0x40) && in.second_matches(0xc000, 0x8000) ? kHeliumInteger : kV81M | kFloatRegisters;
  }
  if (coprocessor >= 14) return is_float_vector_extension(in) ? kHeliumFloat : kHeliumInteger;
  if (coprocessor == 8) return kHeliumFloat;  // VCADD, VCMLA
  return coprocessor >= 9 && coprocessor <= 11 ? scalar_float_groups(in, coprocessor) : kCoprocessor;
}

bool is_dsp(const ThumbInstruction& in) {
  const unsigned operation = in.first >> 4 & 15;
  const unsigned variant = in.second >> 4 & 15;
  if (in.matches(0xff00, 0xfa00)) {
    if (operation < 8) return variant >= 8 && (operation / 2 == 1 || !in.matches(15, 15));  // SXTB16, SXTAB
    return variant < 8 || operation == 8 || operation == 10;                                // SADD16, QADD, SEL
  }
  if (in.matches(0xff00, 0xfb00)) return operation < 8 ? operation != 0 : variant != 0;  // all but plain multiplies
  const bool saturates_halves = in.matches(0xff70, 0xf320) && in.second_matches(0xf0c0, 0);
  return saturates_halves || in.matches(0xfff0, 0xeac0);  // PKHBT
}

unsigned wide_groups(const ThumbInstruction& in) {
  if (in.matches(0xec00, 0xec00)) return coprocessor_groups(in);
  if (in.matches(0xf800, 0xf000) && (in.second & 0x8000) != 0) return branch_and_control_groups(in);
  if (in.matches(0xfb70, 0xf240) || in.matches(0xffd0, 0xfb90)) return kAfterV6M;    // MOVW, MOVT; SDIV, UDIV
  if (in.matches(0xfff0, 0xe840) && in.second_matches(0xf000, 0xf000)) return kV8M;  // TT
  if (in.matches(0xffe0, 0xe840)) return kAfterV6M;                                  // LDREX, STREX
  if (in.matches(0xffe0, 0xe8c0) && !in.second_matches(0xe0, 0)) {
    return (in.second & 0x80) != 0 ? kV8M : kAfterV6M;  // acquire and release, else narrow exclusives
  }
  if (in.first == 0xe97f && in.second == 0xe97f) return kV8M;  // SG
  if (in.first == 0xe89f) return kV81M;                        // CLRM
  if (in.matches(0xfff0, 0xea50)) {
    if (in.second_matches(0xc000, 0x8000) && (in.second & 15) != 13) return kV81M;  // CSEL and its relatives
    if (in.second_matches(0x0d, 0x0d)) return kHeliumInteger;                       // long and saturating shifts
  }
  return is_dsp(in) ? kDsp : kThumb2;
}

void decode_range(const ElfSection& section, uint64_t start, uint64_t end, std::vector<ThumbInstruction>& found) {
  for (uint64_t at = start; at + 2 <= end; at += 2) {
    ThumbInstruction instruction{static_cast<uint32_t>(at),
                                 read_at<uint16_t>(section.data, at - section.address, "code")};
    if (instruction.is_wide()) {
      at += 2;
      instruction.second = read_at<uint16_t>(section.data, at - section.address, "code");
    }
    found.push_back(instruction);
  }
}

bool is_mapping_symbol(const std::string& name) {
  return name.size() >= 2 && name[0] == '$' && (name.size() == 2 || name[2] == '.');
}

}  // namespace

std::vector<ThumbInstruction> thumb_instructions(const ElfFile& elf) {
  std::vector<ThumbInstruction> found;
  for (size_t index = 0; index < elf.sections.size(); ++index) {
    const ElfSection& section = elf.sections[index];
    if (!section.executable || section.data.empty()) continue;
    std::vector<const ElfSymbol*> marks;
    for (const ElfSymbol& symbol : elf.symbols) {
      if (symbol.section == index && is_mapping_symbol(symbol.name)) marks.push_back(&symbol);
    }
    if (marks.empty()) bad_input("no symbols tell the code in {} from its data; use an unstripped file", section.name);
    for (size_t i = 0; i < marks.size(); ++i) {
      const uint64_t start = marks[i]->address;
      const uint64_t end = i + 1 < marks.size() ? marks[i + 1]->address : uint64_t{section.address} + section.size;
      if (marks[i]->name[1] == 't') decode_range(section, start, end, found);
      if (marks[i]->name[1] == 'a' && start < end) {
        fail(ExitCode::ToolFailed, "{} is A32 code, which no Cortex-M runs", elf.describe_address(start));
      }
    }
  }
  std::ranges::stable_sort(found, {}, &ThumbInstruction::address);
  return found;
}

unsigned groups_needed(const ThumbInstruction& instruction) {
  return instruction.is_wide() ? wide_groups(instruction) : narrow_groups(instruction);
}

}  // namespace ptekit
