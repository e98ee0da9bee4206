#include "target/tuning.h"

#include <algorithm>

#include "target/board.h"

namespace ptekit {
namespace {

double wait_per_byte_of(const MemoryTiming& timing) { return static_cast<double>(timing.wait_states) / timing.line; }

}  // namespace

int64_t room_beside_runner(const Board& board, const std::string& memory) {
  constexpr int64_t kArenaGuards = 1600;
  constexpr int64_t kData = 4 << 10;  // with both stacks
  constexpr int64_t kCode = 48 << 10;
  const bool is_limited = board.npu && board.npu->sram == memory;
  return static_cast<int64_t>(is_limited ? board.npu->sram_limit : board.memory(memory).size) - kArenaGuards -
         (memory == board.data_memory ? kData : 0) - (memory == board.code_memory ? kCode : 0);
}

Tuning tuning_for(const std::string& goal, const Board* board) {
  // Of on-chip flash at full clock, as an STM32L4 has it.
  constexpr double kUsualWait = 0.5;
  constexpr int64_t kUsualCache = 256;

  Tuning tuning{.goal = static_cast<Goal>(std::ranges::find(kGoalNames, goal) - kGoalNames.begin())};
  if (board == nullptr) return tuning.goal == Goal::Speed ? Tuning{Goal::Speed, kUsualWait, kUsualCache} : tuning;
  const MemoryTiming& weights = board->memory(board->model_memories.front()).timing;
  tuning.wait_per_byte = wait_per_byte_of(weights);
  tuning.cache_bytes = std::max(weights.cache, board->data_cache);
  tuning.caches_ram = board->data_cache != 0;
  for (const std::string& name : board->arena_memories) {
    if (board->memory(name).is_device) continue;
    tuning.memories.push_back({name, room_beside_runner(*board, name), wait_per_byte_of(board->memory(name).timing),
                               name == board->model_memories.front(), board->npu && board->npu->sram == name});
  }
  return tuning;
}

}  // namespace ptekit
