// Writes the runner's linker script from a MemoryMap, and checks that the result fits.
#pragma once

#include "firmware/memory_map.h"

namespace ptekit {

struct MemoryUse {
  std::string name;
  uint64_t used = 0;
  uint64_t capacity = 0;
};

// Throws Unsupported, with the shortfall of each memory that is overfull.
void check_fit(const std::vector<MemoryUse>& uses, const BuildSettings& settings);

// What a runner with this much code and data would use. Throws Unsupported if the image or the arena finds no room.
std::vector<MemoryUse> predict_memory_use(const CompiledModel& model, uint64_t code_bytes, uint64_t data_bytes,
                                          const BuildSettings& settings);

// The script sets no limits, so that overflows are measured and reported by check_fit(). It ends each memory's
// contents with the symbol ptekit_end_of_<memory>.
std::string linker_script(const CompiledModel& model, uint64_t case_bytes, const BuildSettings& settings);

}  // namespace ptekit
