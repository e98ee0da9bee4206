// What the choice among equally exact plans aims at, and the RAM that there is for them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ptekit {

struct Board;

enum class Goal : uint8_t { Balanced, Speed, Size, Ram };

// As --optimize takes them, in that order.
inline const std::vector<std::string> kGoalNames = {"balanced", "speed", "size", "ram"};

enum class Cascades : uint8_t { WhereCheap, WhereNeeded, Never };

// A memory of the board in which the arena may lie.
struct ArenaMemory {
  std::string name;
  int64_t bytes = 0;  // that the runner leaves
  double wait_per_byte = 0;
  bool holds_image = false;
  bool holds_npu_scratch = false;
};

struct Tuning {
  Goal goal = Goal::Balanced;
  double wait_per_byte = 0;  // the cycles that weights cost where no cache holds them
  int64_t cache_bytes = 0;
  bool caches_ram = false;

  std::vector<ArenaMemory> memories;  // in order of preference; none without a board
  std::optional<int64_t> max_ram;     // for the arena, the state and an NPU's scratch together
  Cascades cascades = Cascades::WhereCheap;
  bool is_short_of_ram = false;  // kernels then take no more scratch than they are lent
  bool compares_plans = false;   // for CompiledModel::plans
};

// `board` may be null.
Tuning tuning_for(const std::string& goal, const Board* board);

// What the test runner and the code leave of a memory, at least.
int64_t room_beside_runner(const Board& board, const std::string& memory);

}  // namespace ptekit
