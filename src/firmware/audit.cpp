#include "firmware/audit.h"

#include <set>

#include "base/error.h"
#include "base/text.h"
#include "firmware/thumb.h"

namespace ptekit {

size_t audit_instructions(const ElfFile& elf, const Target& target) {
  constexpr size_t kMostListed = 10;
  const unsigned available = instruction_groups(target);
  const std::vector<ThumbInstruction> instructions = thumb_instructions(elf);
  std::set<const ElfSymbol*> listed;
  std::string lines;
  size_t foreign = 0;
  for (const ThumbInstruction& instruction : instructions) {
    const unsigned lacking = groups_needed(instruction) & ~available;
    if (lacking == 0) continue;
    ++foreign;
    if (listed.size() == kMostListed || !listed.insert(elf.function_at(instruction.address)).second) continue;
    lines += fmt::format("\n  {:#010x}: {} instruction {:04x}{} in {}", instruction.address, describe_groups(lacking),
                         instruction.first, instruction.is_wide() ? fmt::format(" {:04x}", instruction.second) : "",
                         printable(elf.describe_address(instruction.address)));
  }
  if (foreign > 0) {
    fail(ExitCode::ToolFailed, "{} lacks {} of the firmware's instructions; rebuild this code for that target:{}",
         target.name(), with_commas(foreign), lines);
  }
  return instructions.size();
}

}  // namespace ptekit
