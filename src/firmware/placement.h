// Decides which of a board's memories holds each part of the runner, and writes that as a linker script.
#pragma once

#include "compile/compile.h"
#include "firmware/settings.h"

namespace ptekit {

struct MemoryUse {
  std::string name;
  uint64_t used = 0;
  uint64_t capacity = 0;
};

// What the linker may fill: all of a memory, or the part below an image that is placed in it.
uint64_t capacity_of(const BoardMemory& memory, const BuildSettings& settings);

// Throws Unsupported, with the shortfall of each memory that is overfull.
void check_fit(const std::vector<MemoryUse>& uses, const Board& board);

// Throws unless an image of this size fits at the address of the settings.
void check_image_fits(uint64_t image_bytes, const BuildSettings& settings);

// The arena and the state together.
uint64_t arena_bytes(const CompiledModel& model);

// What a runner with this much code and data would use. Throws Unsupported if the image or the arena finds no room.
std::vector<MemoryUse> predict_memory_use(const CompiledModel& model, uint64_t code_bytes, uint64_t data_bytes,
                                          const BuildSettings& settings);

// The script sets no limits, so that overflows are measured and reported by check_fit(). It ends each memory's
// contents with the symbol ptekit_end_of_<memory>.
std::string linker_script(const CompiledModel& model, uint64_t case_bytes, const BuildSettings& settings);

}  // namespace ptekit
