// Decides which of a board's memories holds each part of a model. For an NPU, the memory mode says which port must
// reach each part, and the board says which memories that port reaches.
#pragma once

#include "compile/compile.h"
#include "firmware/settings.h"

namespace ptekit {

struct PlacedPart {
  std::string memory;
  uint64_t bytes = 0;
};

// A part that has been put in a memory without room for it, or that is to blame if the runner then finds none.
struct Misfit {
  std::string memory;
  uint64_t shortfall = 0;
  std::string cause;
  std::string way_out;
};

struct MemoryMap {
  PlacedPart image;         // of no bytes if it is placed at an address
  PlacedPart stored_image;  // in flash, if the runner has to copy the image into RAM
  PlacedPart cases;
  PlacedPart arena;  // with the state, but without the runner's guards
  std::array<PlacedPart, kArenaRegions.size() - 1> further_arenas;
  PlacedPart npu_scratch;
  PlacedPart fast_scratch;
  std::vector<Misfit> misfits;
};

// Places every part, whether it fits or not.
MemoryMap assign_memories(const CompiledModel& model, uint64_t case_bytes, const BuildSettings& settings);

// The same, but throws Unsupported with each part that does not fit, its shortfall and the way out.
MemoryMap choose_memories(const CompiledModel& model, uint64_t case_bytes, const BuildSettings& settings);

// The bytes of a memory that firmware may use: on a board's SRAM, fewer beside an NPU.
uint64_t limit_of(const BoardMemory& memory, const BuildSettings& settings);

// What the linker may fill: up to that limit, or the part below an image that is placed in the memory.
uint64_t capacity_of(const BoardMemory& memory, const BuildSettings& settings);

// The memory that holds the address of the settings. Throws BadInput if there is none.
const BoardMemory& memory_of_image(const BuildSettings& settings);

// Throws unless the model's image fits at the address of the settings, and an NPU can read it there.
void check_image_fits(const CompiledModel& model, const BuildSettings& settings);

// The arena's first part and the state together.
uint64_t arena_bytes(const CompiledModel& model);

// With all other regions too, which is what reports call the arena.
uint64_t working_bytes(const CompiledModel& model);

}  // namespace ptekit
