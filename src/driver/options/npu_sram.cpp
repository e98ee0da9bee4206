#include "driver/options/npu_sram.h"

#include <algorithm>

#include "target/board.h"
#include "target/tuning.h"

namespace ptekit {

std::optional<int64_t> sram_for_npu(const std::string& board, std::optional<int64_t> budget,
                                    const CompiledModel* earlier) {
  const int64_t of_core =
      earlier != nullptr ? static_cast<int64_t>(earlier->arena_bytes()) + earlier->region_bytes[PTEKIT_STATE] : 0;
  std::optional<int64_t> sram;
  if (budget) sram = *budget - of_core;
  if (const Board named = board.empty() ? Board() : load_board(board); named.npu) {
    int64_t room = room_beside_runner(named, named.npu->sram);
    if (named.arena_memories == std::vector{named.npu->sram}) room -= of_core;
    if (earlier != nullptr && earlier->npu && earlier->npu->mode.layout == MemoryLayout::SramOnly)
      room -= std::ssize(earlier->image);
    sram = std::min(sram.value_or(room), room);
  }
  return sram;
}

bool should_export_again(const std::string& board, std::optional<int64_t> budget, const CompiledModel& model) {
  const std::optional<int64_t> left = sram_for_npu(board, budget, &model);
  if (!model.npu || !left || *left <= 0 || left == sram_for_npu(board, budget, nullptr)) return false;
  const bool is_dedicated = model.npu->mode.layout == MemoryLayout::DedicatedSram;
  return model.region_bytes[is_dedicated ? PTEKIT_FAST_SCRATCH : PTEKIT_NPU_SCRATCH] > *left;
}

}  // namespace ptekit
