#include "firmware/flash_files.h"

#include <algorithm>

#include "firmware/uf2.h"
#include "format/hex.h"

namespace ptekit {
namespace {

Path with_extension(Path file, std::string_view extension) { return file.replace_extension(extension); }

// From the first byte that is loaded into the memory to the last, with zeros in between.
std::pair<uint32_t, Bytes> contents_of(const BoardMemory& memory, const LoadedBlocks& blocks) {
  uint32_t start = 0;
  Bytes bytes;
  for (const auto& [address, block] : blocks) {
    if (!memory.holds(address)) continue;
    if (bytes.empty()) start = address;
    bytes.resize(address - start);
    append(bytes, block);
  }
  return {start, std::move(bytes)};
}

FlashFile write_hex_file(const Path& beside, const LoadedBlocks& blocks, std::optional<uint32_t> entry) {
  FlashFile file{.path = with_extension(beside, ".hex"), .address = blocks.begin()->first};
  for (const auto& [address, block] : blocks) file.bytes += block.size();
  write_file(file.path, bytes_of(encode_hex(blocks, entry)));
  return file;
}

FlashFile write_uf2_file(const Path& beside, uint32_t address, ByteSpan bytes, uint32_t family) {
  FlashFile file{.path = with_extension(beside, ".uf2"), .address = address, .bytes = bytes.size()};
  write_file(file.path, encode_uf2(address, bytes, family));
  return file;
}

// Those that may be there from any earlier build.
std::vector<Path> flash_files_beside(const Path& file) {
  std::vector<Path> files = {with_extension(file, ".hex"), with_extension(file, ".uf2")};
  if (file.extension() != ".bin") files.push_back(with_extension(file, ".bin"));
  const std::string prefix = file.stem().string() + ".at-0x";
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(file.parent_path(), ignored)) {
    const std::string name = entry.path().filename();
    const size_t end = name.starts_with(prefix) ? name.find_first_not_of("0123456789abcdef", prefix.size()) : 0;
    if (end == prefix.size() + 8 && name.substr(end) == ".bin") files.push_back(entry.path());
  }
  return files;
}

}  // namespace

LoadedBlocks loaded_blocks(const Firmware& firmware) {
  LoadedBlocks blocks;
  for (const ElfSection& section : firmware.elf.sections) {
    // From the file's bytes, which alone have the stack bound.
    if (section.load_address)
      blocks[*section.load_address] = slice(firmware.bytes, section.file_offset, section.size, "a section");
  }
  return blocks;
}

std::vector<FlashFile> write_flash_files(const Firmware& firmware, const Path& elf, const Path& image) {
  const Board& board = firmware.settings.board;
  if (board.is_relinked) {
    remove_flash_files(elf);
    return {};
  }
  const LoadedBlocks blocks = loaded_blocks(firmware);
  std::vector<FlashFile> files = {write_hex_file(elf, blocks, firmware.elf.entry)};
  for (const BoardMemory& memory : board.memories) {
    const auto [address, bytes] = contents_of(memory, blocks);
    if (bytes.empty()) continue;
    const std::string extension =
        memory.name == board.vector_memory ? ".bin" : fmt::format(".at-{:#010x}.bin", address);
    files.push_back({with_extension(elf, extension), memory.name, address, bytes.size()});
    write_file(files.back().path, bytes);
    if (board.uf2_family && memory.name == board.vector_memory) {
      files.push_back(write_uf2_file(elf, address, bytes, *board.uf2_family));
    }
  }
  if (const std::optional<uint32_t> address = firmware.settings.image_address) {
    const FileBytes file = read_file(image);
    files.push_back(write_hex_file(image, {{*address, file.bytes}}, std::nullopt));
    if (board.uf2_family && board.memory(board.vector_memory).holds(*address)) {
      files.push_back(write_uf2_file(image, *address, file.bytes, *board.uf2_family));
    }
  }
  for (const Path& earlier : flash_files_beside(elf)) {
    if (std::ranges::count(files, earlier, &FlashFile::path) == 0) std::filesystem::remove(earlier);
  }
  return files;
}

void remove_flash_files(const Path& file) {
  for (const Path& earlier : flash_files_beside(file)) std::filesystem::remove(earlier);
}

}  // namespace ptekit
