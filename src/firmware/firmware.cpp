#include "firmware/firmware.h"

#include "base/error.h"
#include "base/text.h"
#include "firmware/audit.h"
#include "firmware/stack.h"
#include "runner/protocol.h"

namespace ptekit {
namespace {

uint32_t address_of(const ElfFile& elf, const std::string& name) {
  const ElfSymbol* symbol = elf.find_symbol(name);
  if (symbol == nullptr) bad_input("the symbol {} is missing; use an unstripped runner that ptekit built", name);
  return symbol->address;
}

uint32_t section_size(const ElfFile& elf, std::string_view name) {
  const ElfSection* section = elf.find_section(name);
  return section != nullptr ? section->size : 0;
}

// Where in the file the runner's LinkSettings lie, which start with the stack bound and the arena's size.
uint64_t link_settings_offset(const ElfFile& elf) {
  const ElfSection* section = elf.find_section(".runner_rodata");
  if (section == nullptr) bad_input("not a runner that ptekit built");
  return uint64_t{section->file_offset} + (address_of(elf, "ptekit_link_settings") - section->address);
}

Firmware read_firmware(ByteSpan bytes) {
  Firmware firmware{.bytes = {bytes.begin(), bytes.end()}, .elf = read_elf(bytes)};
  const ElfSection* section = firmware.elf.find_section(kSettingsSection);
  if (section == nullptr) bad_input("not a runner that ptekit built");
  SettingTexts texts = parse_settings(text_of(section->data));
  firmware.settings = recall_settings(texts);
  firmware.memory_mode = texts["memory mode"];
  return firmware;
}

void measure(Firmware& firmware) {
  const ElfFile& elf = firmware.elf;
  const Board& board = firmware.settings.board;
  const auto span = [&](const char* start, const char* end) { return address_of(elf, end) - address_of(elf, start); };
  const uint32_t data = span("ptekit_library_data", "ptekit_data_end");
  firmware.code_bytes = section_size(elf, ".text") + section_size(elf, ".rodata") + data;
  firmware.static_bytes =
      data + span("ptekit_bss_start", "ptekit_runner_bss") + span("ptekit_library_bss", "ptekit_bss_end");
  firmware.stack_bytes = read_at<uint32_t>(firmware.bytes, link_settings_offset(elf), "the stack bound");
  firmware.arena_bytes = read_at<uint32_t>(firmware.bytes, link_settings_offset(elf) + 4, "the arena's size");
  firmware.npu_scratch_bytes = section_size(elf, ".npu_scratch");
  firmware.fast_scratch_bytes = section_size(elf, ".fast_scratch");
  firmware.image_address = address_of(elf, "ptekit_image_start");
  for (const BoardMemory& memory : board.memories) {
    for (const std::string name : {"image", "npu_scratch", "fast_scratch", "arena", "arena2", "arena3"}) {
      const ElfSection* section = elf.find_section("." + name);
      if (section == nullptr || section->size == 0 || !memory.holds(section->address)) continue;
      const uint32_t guard = name.starts_with("arena") ? runner::kGuardBytes : 0;  // of the runner
      const uint32_t bytes = name == "arena" ? firmware.arena_bytes : section->size - 2 * guard;
      firmware.regions.push_back({name, memory.name, section->address + guard, bytes});
      if (guard != 0 && name != "arena") firmware.further_arena_bytes += bytes;
    }
    uint64_t used = address_of(elf, "ptekit_end_of_" + memory.name) - memory.address;
    if (memory.name == board.data_memory) used += firmware.stack_bytes + 2 * runner::kGuardBytes;
    if (used > 0) firmware.memories.push_back({memory.name, used, capacity_of(memory, firmware.settings)});
  }
}

// The RP2040's ROM runs the second stage only if its last word is the CRC-32/MPEG-2 of the rest.
void seal_second_stage(Firmware& firmware) {
  const std::optional<BootHeader>& header = firmware.settings.board.boot;
  const ElfSection* section = firmware.elf.find_section(".boot");
  if (!header || header->name != "rp2040" || section == nullptr) return;
  uint32_t crc = UINT32_MAX;
  for (const uint8_t byte : slice(firmware.bytes, section->file_offset, header->bytes, "the second stage").first(252)) {
    crc ^= uint32_t{byte} << 24;
    for (int bit = 0; bit < 8; ++bit) crc = crc << 1 ^ (crc >> 31 != 0 ? 0x04c11db7 : 0);
  }
  std::memcpy(&firmware.bytes[section->file_offset + 252], &crc, sizeof crc);
}

}  // namespace

Firmware finish_firmware(ByteSpan linked, const std::vector<Misfit>& misfits) {
  Firmware firmware = read_firmware(linked);
  audit_instructions(firmware.elf, firmware.settings.target);
  // The NPU's interrupt is handled on another stack, but the core first pushes its registers on this one.
  constexpr uint32_t kLargestExceptionFrame = 112;
  const bool has_npu = firmware.elf.find_symbol("ptekit_npu_link_settings") != nullptr;
  const uint32_t bound =
      stack_bound(firmware.elf, {"ptekit_run", "ptekit_start", "ptekit_step"}) + (has_npu ? kLargestExceptionFrame : 0);
  const uint64_t offset = link_settings_offset(firmware.elf);
  slice(firmware.bytes, offset, sizeof bound, "the stack bound");
  std::memcpy(&firmware.bytes[offset], &bound, sizeof bound);
  seal_second_stage(firmware);
  measure(firmware);
  try {
    check_fit(firmware.memories, misfits, firmware.settings);
  } catch (const Error& error) {
    throw DoesNotFit(error, std::move(firmware));
  }
  return firmware;
}

Firmware open_firmware(const Path& path) {
  const FileBytes file = read_file(path);
  return concerning(printable(path.string()), [&] {
    Firmware firmware = read_firmware(file.bytes);
    measure(firmware);
    firmware.path = std::filesystem::absolute(path);
    return firmware;
  });
}

}  // namespace ptekit
