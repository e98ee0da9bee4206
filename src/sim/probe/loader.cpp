#include "sim/probe/loader.h"

#include <algorithm>
#include <cstdio>
#include <pugixml.hpp>

#include "base/text.h"

namespace ptekit {
namespace {

// Some servers do all the erasing and programming in one request.
constexpr Seconds kFlashPatience{600};

}  // namespace

Loader::Loader(GdbRemote& remote, const Board& board, const LoadedBlocks& blocks) : remote_(remote) {
  read_memory_map();
  for (const auto& [address, bytes] : blocks) {
    const auto memory =
        std::ranges::find_if(board.memories, [at = address](const auto& each) { return each.holds(at); });
    if (bytes.empty() || memory == board.memories.end()) continue;
    sort_in(*memory, address, bytes, memory->name == board.code_memory || memory->name == board.vector_memory);
  }
}

void Loader::read_memory_map() {
  pugi::xml_document map;
  const std::string text = remote_.read_document("memory-map", "");
  if (!text.empty() && !map.load_string(text.c_str())) {
    fail(ExitCode::ToolFailed, "the GDB server at {} has a memory map that is not XML", remote_.name());
  }
  for (const pugi::xml_node& memory : map.child("memory-map").children("memory")) {
    const uint64_t start = memory.attribute("start").as_ullong();
    regions_.push_back({memory.attribute("type").value(), start, start + memory.attribute("length").as_ullong(),
                        memory.find_child_by_attribute("property", "name", "blocksize").text().as_ullong()});
    if (regions_.back().type == "flash" && regions_.back().block_size == 0) {
      fail(ExitCode::ToolFailed, "the GDB server at {} gives no block size for the flash at {:#010x}", remote_.name(),
           start);
    }
  }
}

// The bytes may span regions, as a flash with sectors of several sizes has.
void Loader::sort_in(const BoardMemory& memory, uint32_t address, ByteSpan bytes, bool is_for_start) {
  while (!bytes.empty()) {
    const auto region =
        std::ranges::find_if(regions_, [&](const Region& each) { return address >= each.start && address < each.end; });
    const bool is_mapped = region != regions_.end();
    const ByteSpan part = is_mapped ? bytes.first(std::min<uint64_t>(bytes.size(), region->end - address)) : bytes;
    if (is_mapped && region->type == "flash") {
      flash_[address] = part;
      const uint64_t offset = address - region->start;
      add_erased(address - offset % region->block_size,
                 std::min(region->end, region->start + round_up(offset + part.size(), region->block_size)));
    } else if (memory.writable) {
      (is_for_start ? ram_for_start_ : other_ram_)[address] = part;
    } else if (regions_.empty() || (is_mapped && region->type == "ram")) {
      unmapped_flash_[address] = part;
    } else {
      bad_input(
          "the GDB server at {} knows no flash at {:#010x}, where the firmware needs {}; check --board, and the "
          "chip that the server was started for",
          remote_.name(), address, memory.name);
    }
    address += part.size();
    bytes = bytes.subspan(part.size());
  }
}

void Loader::add_erased(uint64_t start, uint64_t end) {
  if (erased_.empty() || erased_.back().second < start) erased_.emplace_back(start, end);
  erased_.back().second = end;
}

// In parts, so that other firmware is told from this one at once.
bool Loader::holds(uint32_t address, ByteSpan bytes) {
  constexpr size_t kPart = 16 << 10;
  for (size_t at = 0; at < bytes.size(); at += kPart) {
    const ByteSpan part = bytes.subspan(at, std::min(kPart, bytes.size() - at));
    const std::optional<Bytes> found = remote_.try_read(address + at, part.size());
    if (!found || !std::ranges::equal(*found, part)) return false;
  }
  return true;
}

void Loader::verify(const LoadedBlocks& blocks, std::string_view advice) {
  for (const auto& [address, bytes] : blocks) {
    if (holds(address, bytes)) continue;
    fail(ExitCode::ToolFailed, "the {} bytes written to {:#010x} through {} do not read back; {}",
         with_commas(bytes.size()), address, remote_.name(), advice);
  }
}

bool Loader::write_flash() {
  const auto is_there = [&](const auto& block) { return holds(block.first, block.second); };
  if (std::ranges::all_of(flash_, is_there) && std::ranges::all_of(unmapped_flash_, is_there)) return false;

  std::vector<std::pair<uint64_t, uint64_t>> replaced = erased_;
  for (const auto& [address, bytes] : unmapped_flash_) {
    constexpr uint64_t kMostPadding = 2 * kMostVectorAlignment;
    const bool adjoins = replaced.size() > erased_.size() && address - replaced.back().second < kMostPadding;
    if (!adjoins) replaced.emplace_back(address, 0);
    replaced.back().second = address + bytes.size();
  }
  std::vector<std::string> ranges;
  ranges.reserve(replaced.size());
  for (const auto& [start, end] : replaced) ranges.push_back(fmt::format("{:#010x} to {:#010x}", start, end - 1));
  fmt::print(stderr, "ptekit: replacing the flash from {}{} through {}\n", join(ranges, " and "),
             unmapped_flash_.empty() ? "" : ", and perhaps the rest of those sectors,", remote_.name());

  for (const auto& [start, end] : erased_) {
    remote_.require(fmt::format("vFlashErase:{:08x},{:08x}", start, end - start),
                    fmt::format("erase the flash at {:#010x}", start), kFlashPatience);
  }
  for (const auto& [address, bytes] : flash_) remote_.write_flash(address, bytes, kFlashPatience);
  if (!flash_.empty()) remote_.require("vFlashDone", "program the flash", kFlashPatience);
  for (const auto& [address, bytes] : unmapped_flash_) remote_.write(address, bytes);
  verify(flash_, "check that the flash is not protected");
  verify(unmapped_flash_, "the server knows no flash there, so check --board and the chip that it was started for");
  return true;
}

void Loader::write_ram(const LoadedBlocks& blocks) {
  for (const auto& [address, bytes] : blocks) remote_.write(address, bytes);
  verify(blocks, "check that --board is this board, and that its set-up turns that memory on");
}

void Loader::write_ram_for_start() { write_ram(ram_for_start_); }
void Loader::write_other_ram() { write_ram(other_ram_); }

}  // namespace ptekit
