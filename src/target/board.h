// Boards are data: a TOML file names a core, its memories, what goes in each, and how QEMU simulates it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "target/target.h"

namespace ptekit {

// What the core waits for, at the board's clock.
struct MemoryTiming {
  uint32_t wait_states = 0;            // for each line that no cache holds
  uint32_t line = 4;                   // the bytes that are read at once
  uint32_t cache = 0;                  // the bytes of its own cache
  std::optional<uint32_t> code_cache;  // if that one is for data alone
  uint32_t ways = 4;
  bool prefetches = false;  // the next line of code
};

// Of the caches in a Cortex-M7, M52, M55 or M85.
inline constexpr uint32_t kCoreCacheLine = 32;

struct BoardMemory {
  std::string name;
  uint64_t address = 0;
  uint64_t size = 0;
  bool writable = true;
  std::optional<uint32_t> qemu_address;  // where it lies on the stand-in, if elsewhere
  std::optional<uint32_t> npu_address;   // where the NPU sees it, if the file says

  // These are of the real chip, and so outlast a move to a stand-in's map.
  bool is_stated_normal = false;     // the user's MPU makes it Normal memory
  bool is_device = false;            // see address_space.h
  bool is_hidden_from_npu = false;   // a TCM without an `npu_address`
  std::optional<uint32_t> split_at;  // the edge at which it was cut from a larger memory of the file

  MemoryTiming timing;

  uint64_t end() const { return address + size; }
  bool holds(uint64_t place) const { return place >= address && place < end(); }
  uint64_t start_for_npu() const { return npu_address ? *npu_address : address; }
};

// One access to a register, in a list that the runner carries out.
struct RegisterStep {
  enum class Action : uint8_t {
    Write = 1,
    Change,  // only the bits of the mask
    Wait,    // until those bits have the value
    If,      // unless they have it, the next `skipped` steps are left out
    Delay,   // for at least `value` cycles
  };

  Action action = Action::Write;
  uint8_t bytes = 4;
  uint16_t skipped = 0;
  uint32_t address = 0;
  uint32_t mask = 0;
  uint32_t value = 0;
};

// A serial port, for a runner that finds no semihosting.
struct BoardConsole {
  uint32_t data = 0;
  bool takes_pointer = false;  // to the byte, which it fetches by DMA
  uint32_t status = 0;
  uint32_t ready_mask = 0;
  uint32_t ready_value = 0;
  uint32_t last_byte = 0;
  std::vector<RegisterStep> setup;
  std::vector<RegisterStep> send;  // after each byte
};

// What a chip's boot ROM wants to find in flash.
struct BootHeader {
  std::string_view name;
  uint32_t bytes = 0;
  bool follows_vectors = false;  // else it comes first
};

// An Ethos-U has two ports. Each reaches only the memories that are named here.
struct BoardNpu {
  std::string name;                   // such as "ethos-u55-128"; empty if it may be any of its families
  std::vector<std::string> families;  // such as "ethos-u55"
  bool is_wired = false;              // the next two are known, which only firmware for the board itself needs
  uint32_t registers = 0;
  uint32_t interrupt = 0;
  bool secure = true;
  std::string sram;
  uint64_t sram_limit = 0;            // of that memory, the bytes that firmware with an NPU may use
  std::vector<std::string> external;  // in order of preference
  std::optional<double> clock;        // in hertz, if it is not the core's
  uint32_t timeout_cycles = 2'000'000'000;

  bool can_be(std::string_view npu) const;
  std::string description() const;
};

// How Arm's Fixed Virtual Platform is started.
struct BoardFvp {
  std::vector<std::string> programs;  // one for each family of NPU; the first also serves without an NPU
  std::string subsystem;              // starts the names of the core's and the NPU's parameters
  std::vector<std::string> parameters;
};

struct Board {
  std::string name;  // as --board takes it: a shipped board's name, or the absolute path of a file
  std::string summary;
  std::string note;     // for whoever flashes its firmware
  uint64_t digest = 0;  // of the file
  Target target;
  std::string float_abi;  // unless the command line names one or a target
  std::vector<BoardMemory> memories;
  std::optional<double> clock;  // in hertz
  uint32_t data_cache = 0;      // the core's own, before every memory with wait states
  uint32_t code_cache = 0;

  // Names of memories. The model and the arena go in the first of theirs that has room.
  std::string vector_memory;
  std::string code_memory;
  std::string data_memory;
  std::vector<std::string> model_memories;
  std::vector<std::string> arena_memories;

  // The way from reset to the runner, which a stand-in does not take.
  std::optional<BootHeader> boot;
  std::vector<RegisterStep> setup;
  Path setup_source;
  uint32_t cycle_counter = 0;  // the address of one to use in place of the core's
  std::optional<uint32_t> uf2_family;

  std::string qemu_machine;  // empty if QEMU lacks it
  std::vector<std::string> qemu_properties;
  std::string qemu_core;                  // the path in QEMU's object tree of the device that takes interrupts
  std::string qemu_stand_in;              // a shipped board on whose map QEMU runs this one's firmware
  bool is_relinked = false;               // this is the result of as_qemu_has_it(), on that map
  std::optional<uint32_t> reset_address;  // where that map starts, if all memories have moved away from there
  std::optional<BoardConsole> console;
  std::optional<BoardNpu> npu;
  std::optional<BoardFvp> fvp;

  const BoardMemory& memory(std::string_view memory_name) const;
};

// Of a table with every interrupt that a core can have.
inline constexpr uint32_t kMostVectorAlignment = 2048;

// It runs code built for every core.
inline constexpr std::string_view kDefaultBoard = "mps3-an547";

std::string default_board_of(const Target& target);

std::vector<std::string> shipped_board_names();

// Throws BadInput, listing every mistake by line and key.
Board parse_board(std::string_view text);

// Takes a shipped board's name or a file's path.
Board load_board(const std::string& name);

// The board itself if QEMU has it, else its own sizes and limits on the map of a stand-in.
Board as_qemu_has_it(Board board);

// The core that runs a target's code there. The boards that QEMU has stand in for any.
const Core& core_that_runs(const Board& board, const Target& target);

// Throws BadInput if the target has an NPU, and firmware for this board could not find it.
void check_npu_is_wired(const Board& board, const Target& target);

// Throws BadInput if the board's core lacks instructions that the target uses, or the board lacks its NPU.
void check_board_runs(const Board& board, const Target& target);

}  // namespace ptekit
