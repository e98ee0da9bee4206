// Puts firmware into a chip's memories through a GDB server, and reads it back.
#pragma once

#include "firmware/flash_files.h"
#include "sim/probe/remote.h"

namespace ptekit {

class Loader {
 public:
  // Asks for the server's memory map, and throws BadInput if that has no room for the blocks. It writes nothing.
  Loader(GdbRemote& remote, const Board& board, const LoadedBlocks& blocks);

  // Says on standard error what it is about to erase. Returns false if the flash holds these bytes already.
  bool write_flash();

  // The core needs some RAM to start, and other RAM may need the board's set-up.
  void write_ram_for_start();
  void write_other_ram();

 private:
  struct Region {
    std::string type;  // "ram", "rom" or "flash"
    uint64_t start = 0;
    uint64_t end = 0;
    uint64_t block_size = 0;
  };

  void read_memory_map();
  void sort_in(const BoardMemory& memory, uint32_t address, ByteSpan bytes, bool is_for_start);
  void add_erased(uint64_t start, uint64_t end);
  bool holds(uint32_t address, ByteSpan bytes);
  void verify(const LoadedBlocks& blocks, std::string_view advice);
  void write_ram(const LoadedBlocks& blocks);

  GdbRemote& remote_;
  std::vector<Region> regions_;
  LoadedBlocks flash_;
  std::vector<std::pair<uint64_t, uint64_t>> erased_;  // starts and ends, in order
  LoadedBlocks unmapped_flash_;                        // which a server without a memory map programs by itself
  LoadedBlocks ram_for_start_;
  LoadedBlocks other_ram_;
};

}  // namespace ptekit
