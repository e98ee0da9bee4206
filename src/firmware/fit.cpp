#include "firmware/fit.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "runner/protocol.h"

namespace ptekit {
namespace {

std::string describe_overflow(const MemoryUse& use, const std::vector<Misfit>& misfits, const BuildSettings& settings) {
  const Board& board = settings.board;
  const bool below_image = use.capacity < limit_of(board.memory(use.name), settings);
  const auto misfit = std::ranges::find(misfits, use.name, &Misfit::memory);
  if (misfit == misfits.end() || misfit->shortfall == 0 || below_image) {
    const std::string way_out =
        misfit != misfits.end() ? misfit->way_out : "use a smaller model or a board with more memory";
    return fmt::format("the firmware needs {} bytes of {} on {}, {} more than {}", with_commas(use.used), use.name,
                       printable(board.name), with_commas(use.shortfall()),
                       below_image ? "lie below the image; choose a higher --pte-placement" : "it has; " + way_out);
  }
  const std::string in_all =
      fmt::format(", and with all else in it {} is {} bytes short", use.name, with_commas(use.shortfall()));
  return fmt::format("{}{}; {}", misfit->cause, misfit->shortfall == use.shortfall() ? "" : in_all, misfit->way_out);
}

}  // namespace

void check_fit(const std::vector<MemoryUse>& uses, const std::vector<Misfit>& misfits, const BuildSettings& settings) {
  Problems problems;
  for (const MemoryUse& use : uses) {
    if (use.shortfall() > 0) problems.add(Error(ExitCode::Unsupported, describe_overflow(use, misfits, settings)));
  }
  problems.throw_if_any();
}

std::vector<MemoryUse> predict_memory_use(const MemoryMap& map, uint64_t code_bytes, uint64_t data_bytes,
                                          const BuildSettings& settings) {
  std::map<std::string, uint64_t> taken = {{map.arena.memory, runner::kPoolOverhead}};
  for (const PlacedPart& part : {map.image, map.stored_image, map.cases, map.arena, map.npu_scratch, map.fast_scratch})
    taken[part.memory] += part.bytes;
  for (const PlacedPart& part : map.further_arenas)
    taken[part.memory] += part.bytes > 0 ? part.bytes + 2 * runner::kGuardBytes : 0;
  constexpr uint64_t kLeastVectorBytes = 64;
  taken[settings.board.vector_memory] += kLeastVectorBytes + (settings.board.boot ? settings.board.boot->bytes : 0);
  taken[settings.board.code_memory] += code_bytes;
  taken[settings.board.data_memory] += data_bytes;
  std::vector<MemoryUse> uses;
  for (const BoardMemory& memory : settings.board.memories) {
    if (taken[memory.name] > 0) uses.push_back({memory.name, taken[memory.name], capacity_of(memory, settings)});
  }
  return uses;
}

}  // namespace ptekit
