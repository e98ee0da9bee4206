// What becomes of an entry point's steps, in the order in which it happens.
#pragma once

#include <map>

#include "image/builder.h"

namespace ptekit {

// Removes the steps whose results reach no output and no state.
void remove_dead_steps(const Schedule& schedule, ScheduledEntry& entry);

// Refuses an entry point that reads memory which nothing writes.
void refuse_undefined_reads(const Schedule& schedule, const ScheduledEntry& entry);

// Removes the copies to and from the NPU's scratch that it can, by moving the tensors there.
void place_in_npu_scratch(Schedule& schedule, ScheduledEntry& entry);

// Marks the operators that still have steps, and drops the moves and jumps that have none.
void settle_fates(ScheduledEntry& entry);

struct ArenaLayout {
  struct Part {
    int64_t start = 0;  // among the blocks' offsets
    int64_t bytes = 0;
    double traffic = 0;  // in bytes, estimated
  };

  std::vector<Part> parts;  // one for each memory
  std::map<BufferId, ArenaBlock> blocks;

  size_t part_of(const ArenaBlock& block) const;
};

// With several memories, whose sizes all but the last keep to, the arena is spread. Behind a cache, scratch costs less.
ArenaLayout plan_arena(const Schedule& schedule, const ScheduledEntry& entry,
                       const std::vector<ArenaMemory>& memories = {}, bool is_cached = false);

// What the arena holds, wherever that lies.
struct ArenaNeeds {
  struct Life {
    int32_t first = 0;  // -1 for an input
    int32_t last = 0;   // the count of steps for an output
  };

  std::map<BufferId, Life> lives;
  std::vector<int64_t> before_step;  // the bytes that are live as each step begins
  std::vector<int64_t> during_step;  // at least
};

ArenaNeeds find_arena_needs(const Schedule& schedule, const ScheduledEntry& entry);

// `arenas` has one layout per entry point.
CompiledModel write_image(const Schedule& schedule, const std::vector<ArenaLayout>& arenas,
                          const std::vector<Kernel>& also_linked);

}  // namespace ptekit
