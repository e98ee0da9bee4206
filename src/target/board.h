// Boards are data: a TOML file names a core, its memories, what goes in each, and how QEMU simulates it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "target/target.h"

namespace ptekit {

struct BoardMemory {
  std::string name;
  uint64_t address = 0;
  uint64_t size = 0;
  bool writable = true;

  uint64_t end() const { return address + size; }
};

// A 64-bit counter that runs at a fixed rate once 1 is written to `control`.
struct BoardCounter {
  uint32_t control = 0;
  uint32_t value = 0;
  uint32_t hertz = 0;
};

struct Board {
  std::string name;  // as --board takes it: a shipped board's name, or the absolute path of a file
  std::string summary;
  uint64_t digest = 0;  // of the file
  Target target;
  std::vector<BoardMemory> memories;

  // Names of memories. The model and the arena go in the first of theirs that has room.
  std::string code_memory;
  std::string data_memory;
  std::vector<std::string> model_memories;
  std::vector<std::string> arena_memories;

  std::string qemu_machine;  // empty if QEMU cannot run it
  std::vector<std::string> qemu_properties;
  std::optional<BoardCounter> counter;

  const BoardMemory& memory(std::string_view memory_name) const;
};

// It runs code built for every core.
inline constexpr std::string_view kDefaultBoard = "mps3-an547";

std::vector<std::string> shipped_board_names();

// Takes a shipped board's name or a file's path. A mistake in the file is reported by key and line.
Board load_board(const std::string& name);

// Throws BadInput if the board's core lacks instructions that the target uses.
void check_board_runs(const Board& board, const Target& target);

}  // namespace ptekit
