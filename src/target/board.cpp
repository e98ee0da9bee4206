#include "target/board.h"

#include <algorithm>

#include "base/error.h"
#include "base/install.h"
#include "base/text.h"

namespace ptekit {
namespace {

// The default board has DDR here, and the core may run code from all of it.
constexpr uint64_t kSpareMemoryStart = 0x60000000;
constexpr uint64_t kSpareMemoryEnd = 0xa0000000;

// Lays the memories out one after another in the stand-in's DDR.
void move_to_spare_memory(Board& board, const Board& stand_in) {
  constexpr uint64_t kAlignment = 1 << 20;
  const uint64_t share = (kSpareMemoryEnd - kSpareMemoryStart) / board.memories.size() / kAlignment * kAlignment;
  // Each keeps its low bits, which decide how much padding the firmware has.
  const auto room_for = [](const BoardMemory& memory) {
    return round_up(memory.address % kMostVectorAlignment + memory.size, kAlignment);
  };
  uint64_t total = 0;
  for (const BoardMemory& memory : board.memories) total += room_for(memory);
  uint64_t next = kSpareMemoryStart;
  for (BoardMemory& memory : board.memories) {
    const uint64_t low_bits = memory.address % kMostVectorAlignment;
    if (total > kSpareMemoryEnd - kSpareMemoryStart) memory.size = std::min(memory.size, share - low_bits);
    memory.address = next + low_bits;
    next += room_for(memory);
    // The NPU's own window moves too, or it might lie over another memory.
    if (memory.npu_address) memory.npu_address = memory.address + (kSpareMemoryEnd - kSpareMemoryStart);
  }
  if (board.npu) board.npu->sram_limit = std::min(board.npu->sram_limit, board.memory(board.npu->sram).size);
  board.reset_address = stand_in.memory(stand_in.vector_memory).address;
}

}  // namespace

const BoardMemory& Board::memory(std::string_view memory_name) const {
  return memories.at(std::ranges::find(memories, memory_name, &BoardMemory::name) - memories.begin());
}

bool BoardNpu::can_be(std::string_view npu) const {
  return name.empty() ? std::ranges::count(families, family_of(npu)) > 0 : name == npu;
}

std::string BoardNpu::description() const { return name.empty() ? join(families, " or ") : name; }

std::string default_board_of(const Target& target) {
  const std::string_view core = target.npu.empty() ? target.core.name : usual_core_of(target.npu);
  return core == "cortex-m85" ? "corstone-320" : std::string(kDefaultBoard);
}

std::vector<std::string> shipped_board_names() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(data_folder() / "boards")) {
    if (entry.path().extension() == ".toml") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

Board load_board(const std::string& name) {
  const bool is_path = name.ends_with(".toml") || name.find('/') != std::string::npos;
  const Path file = is_path ? Path(name) : data_folder() / "boards" / (name + ".toml");
  if (!is_path && !std::filesystem::exists(file)) {
    bad_input("unknown board '{}'; name a .toml file or one of {}", printable(name), join(shipped_board_names()));
  }
  const std::string text = read_text(file);
  Board board = concerning(printable(file.string()), [&] { return parse_board(text); });
  board.name = is_path ? std::filesystem::absolute(file).lexically_normal().string() : name;
  if (!board.setup_source.empty()) {
    board.setup_source = std::filesystem::absolute(file.parent_path() / board.setup_source);
    if (!std::filesystem::is_regular_file(board.setup_source)) {
      bad_input("{}: setup.source: there is no file {}; the path starts from the board file's folder",
                printable(file.string()), printable(board.setup_source.string()));
    }
  }
  return board;
}

Board as_qemu_has_it(Board board) {
  if (!board.qemu_machine.empty()) return board;
  const bool is_mapped = !board.qemu_stand_in.empty();
  if (!is_mapped) board.qemu_stand_in = kDefaultBoard;
  const Board stand_in = load_board(board.qemu_stand_in);
  board.is_relinked = true;
  if (is_mapped) {
    for (BoardMemory& memory : board.memories) memory.address = memory.qemu_address.value_or(memory.address);
  } else {
    move_to_spare_memory(board, stand_in);
  }
  board.qemu_machine = stand_in.qemu_machine;
  board.qemu_properties = stand_in.qemu_properties;
  board.qemu_core = stand_in.qemu_core;
  board.console = stand_in.console;
  board.setup.clear();
  board.setup_source.clear();
  board.cycle_counter = 0;
  if (is_mapped) board.boot.reset();  // on spare memory it only takes its room
  if (board.npu && stand_in.npu) {
    board.npu->registers = stand_in.npu->registers;
    board.npu->interrupt = stand_in.npu->interrupt;
    board.npu->is_wired = true;
  }
  return board;
}

const Core& core_that_runs(const Board& board, const Target& target) {
  return board.is_relinked || board.qemu_machine.empty() ? board.target.core : target.core;
}

void check_npu_is_wired(const Board& board, const Target& target) {
  if (target.npu.empty() || board.npu.value().is_wired) return;
  bad_input("the board {} does not say where its NPU is; give registers and interrupt under [npu]",
            printable(board.name));
}

void check_board_runs(const Board& board, const Target& target) {
  if (!target.npu.empty() && !(board.npu && board.npu->can_be(target.npu))) {
    bad_input("the board {} has {}, but the target is {}; choose another --board, such as {}", printable(board.name),
              board.npu ? "an " + board.npu->description() : "no NPU", target.npu, default_board_of(target));
  }
  if (target.is_host()) return;
  if (const unsigned lacking = instruction_groups(target) & ~instruction_groups(board.target); lacking != 0) {
    bad_input("the board {} has a {}, without the {} instructions of {}; choose another board or target",
              printable(board.name), board.target.name(), describe_groups(lacking), target.name());
  }
}

}  // namespace ptekit
