#include "compile/planner.h"

#include <algorithm>

#include "compile/weights_in_ram.h"

namespace ptekit {
namespace {

constexpr double kCheapShare = 0.01;  // of the cycles

Tuning short_of_ram_if(bool is_short, Tuning tuning) {
  tuning.is_short_of_ram = is_short;
  return tuning;
}

int64_t capacity_of(const ArenaSpace& space) {
  int64_t bytes = space.empty() ? INT64_MAX : 0;
  for (const ArenaMemory& memory : space) bytes += memory.bytes;
  return bytes;
}

int cascade_count(const Plan& plan) {
  size_t count = 0;
  for (const std::vector<Cascade>& cascades : plan.cascades) count += cascades.size();
  return static_cast<int>(count);
}

}  // namespace

Planner::Planner(const Features& features, const Tuning& tuning)
    : features_(features), tuning_(tuning), usual_(features, short_of_ram_if(tuning.goal == Goal::Ram, tuning)) {}

// Only Helium's kernels have leaner forms than their usual ones.
Drafter& Planner::frugal() {
  if (tuning_.goal == Goal::Ram || !features_.mve) return usual_;
  if (frugal_) return *frugal_;
  Drafter& drafter = frugal_.emplace(features_, short_of_ram_if(true, tuning_));
  Problems problems;
  for (const ir::Graph* graph : usual_.graphs()) drafter.add_entry(*graph, problems);
  problems.throw_if_any();
  return drafter;
}

SharedPlan Planner::smallest(const ArenaSpace& space) {
  if (space.size() > 1) return frugal().within(0, space);
  if (!smallest_) smallest_ = frugal().within(0);
  return smallest_;
}

// What the arena may grow to for speed: a tenth more or twice as much, less the stack that the faster kernels take.
int64_t Planner::allowance(const Plan& lean) const {
  constexpr int64_t kMoreStack = 400;
  constexpr int64_t kMostUseful = 256 << 10;
  const int64_t least = lean.arena_bytes();
  if (tuning_.goal == Goal::Ram) return least;
  if (tuning_.max_ram) return least + kMostUseful;
  return (tuning_.goal == Goal::Speed ? 2 * least : least + least / 11) - kMoreStack;
}

// With neither a budget nor a board.
SharedPlan Planner::unbounded() {
  if (tuning_.goal == Goal::Ram) return fitted({});
  SharedPlan plain = usual_.sped_up(usual_.plain(), allowance(*usual_.plain()));
  if (tuning_.goal != Goal::Balanced || tuning_.cascades != Cascades::WhereCheap) return plain;

  // A cascade must also save more RAM than it takes flash, by enough to be worth its code.
  constexpr int64_t kLoopCode = 1024;
  constexpr int kAttempts = 2;
  const double most_cycles = (1 + kCheapShare) * plain->cycles();
  int64_t low = usual_.least_peak();
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    for (int64_t high = usual_.plain_peak(); low < high;) {
      const int64_t middle = (low + high) / 2;
      usual_.cost_of_peak(middle).added_cycles <= kCheapShare * plain->cycles() ? high = middle : low = middle + 1;
    }
    const int64_t flash = usual_.cost_of_peak(low).added_flash + kLoopCode;
    if (usual_.plain_peak() - low <= flash) break;
    const SharedPlan lean = usual_.with_peak(low);
    SharedPlan plan = usual_.sped_up(lean, allowance(*lean));
    if (plan->cycles() <= most_cycles && plain->arena_bytes() - plan->arena_bytes() > flash) return plan;
    low = (low + usual_.plain_peak()) / 2;
  }
  return plain;
}

// The goal's own plan if it fits, else the fastest that does, else null.
SharedPlan Planner::fitted(const ArenaSpace& space) {
  const int64_t limit = std::min(largest_arena_, capacity_of(space));
  if (tuning_.goal != Goal::Ram) {
    const SharedPlan plain = usual_.plain(space);
    if (plain->fits(space, limit)) return usual_.sped_up(plain, std::min(limit, allowance(*plain)), space);
  }
  SharedPlan lean =
      tuning_.goal == Goal::Ram || frugal().least_peak() > limit ? smallest(space) : frugal().within(limit, space);
  if (!lean->fits(space, limit)) return nullptr;
  return frugal().sped_up(lean, tuning_.goal == Goal::Ram ? lean->arena_bytes() : limit, space);
}

// The first memory that holds the plain plan, and any faster one before it. If there is none, each of them, and then
// several together.
std::vector<ArenaSpace> Planner::spaces_to_try() {
  if (tuning_.memories.empty()) return {{}};
  const Plan& plain = *usual_.plain();
  const int64_t state = round_up(plain.bytes_of(BufferKind::State), PTEKIT_ALIGNMENT);
  const int64_t fast_scratch = plain.bytes_of(BufferKind::FastScratch);
  ArenaSpace memories = tuning_.memories;
  for (ArenaMemory& memory : memories) {
    if (memory.holds_image) memory.bytes -= plain.bytes_of(BufferKind::Constant);
    if (memory.holds_npu_scratch)
      memory.bytes -= fast_scratch != 0 ? fast_scratch : plain.bytes_of(BufferKind::NpuScratch);
  }
  std::erase_if(memories, [](const ArenaMemory& memory) { return memory.bytes < PTEKIT_ALIGNMENT; });

  const int64_t wanted =
      std::min(tuning_.goal == Goal::Ram ? smallest()->arena_bytes() : plain.arena_bytes(), largest_arena_);
  std::vector<ArenaSpace> spaces;
  for (ArenaMemory memory : memories) {
    memory.bytes -= state;
    spaces.push_back({memory});
    if (memory.bytes < wanted) continue;
    std::erase_if(spaces, [&](const ArenaSpace& other) {
      return other[0].name != memory.name && other[0].wait_per_byte >= memory.wait_per_byte;
    });
    return spaces;
  }

  // The largest few, the fastest first. The state lies with the first part.
  std::ranges::stable_sort(memories, std::greater<>(), &ArenaMemory::bytes);
  memories.resize(std::min(memories.size(), kArenaRegions.size()));
  std::ranges::stable_sort(
      memories, {}, [&](const ArenaMemory& memory) { return std::pair(memory.bytes <= state, memory.wait_per_byte); });
  if (memories.size() < 2 || memories.front().bytes <= state) return spaces;
  memories.front().bytes -= state;
  spaces.push_back(memories);
  return spaces;
}

std::optional<Planner::Placed> Planner::choose() {
  if (tuning_.memories.empty() && !tuning_.max_ram) return Placed{unbounded()};
  if (tuning_.max_ram) {
    largest_arena_ = *tuning_.max_ram;
    for (const BufferKind kind : {BufferKind::State, BufferKind::NpuScratch, BufferKind::FastScratch}) {
      largest_arena_ -= usual_.plain()->bytes_of(kind);
    }
  }
  std::optional<Placed> best;
  for (const ArenaSpace& space : spaces_to_try()) {
    SharedPlan plan = fitted(space);
    // One arena is simpler to use, so several must gain something.
    const double handicap = space.size() > 1 ? 1 + kCheapShare : 1;
    if (plan && (!best || handicap * plan->cycles(space) < best->plan->cycles(best->space)))
      best = {std::move(plan), space};
  }
  return best;
}

std::vector<PlanSummary> Planner::compare_with(const Plan& chosen) {
  constexpr int kSteps = 5;
  std::vector<PlanSummary> plans = {{chosen.arena_bytes(), chosen.cycles(), cascade_count(chosen), true}};
  const auto add = [&](Drafter& drafter, const SharedPlan& lean, int64_t limit) {
    const SharedPlan plan = drafter.sped_up(lean, limit);
    if (std::ranges::count(plans, plan->arena_bytes(), &PlanSummary::arena_bytes) > 0) return;
    plans.push_back({plan->arena_bytes(), plan->cycles(), cascade_count(*plan)});
  };
  const int64_t least = smallest()->arena_bytes();
  const int64_t plain = usual_.plain()->arena_bytes();
  add(frugal(), smallest(), least);
  for (int64_t step = 1; step < kSteps && least < plain; ++step) {
    const int64_t limit = least + (plain - least) * step * step / (int64_t{kSteps} * kSteps);
    add(frugal(), frugal().within(limit), limit);
  }
  for (const int64_t limit : {plain, 2 * plain}) add(usual_, usual_.plain(), limit);
  std::ranges::sort(plans, {}, &PlanSummary::arena_bytes);
  return plans;
}

CompiledModel Planner::finish(const std::vector<Kernel>& also_linked) {
  const std::optional<Placed> chosen = choose();
  fits_ = chosen.has_value();
  const auto [plan, space] = chosen ? *chosen : Placed{smallest()};
  const std::vector<PlanSummary> plans = tuning_.compares_plans ? compare_with(*plan) : std::vector<PlanSummary>();
  if (tuning_.goal == Goal::Speed && !space.empty() && space.front().wait_per_byte == 0) {
    const int64_t limit = std::min(largest_arena_, allowance(*usual_.plain()));
    move_weights_to_ram(plan->schedule,
                        std::min(limit - plan->arena_bytes(), space.front().bytes - plan->part_bytes(0)));
  }
  CompiledModel model = write_image(plan->schedule, plan->arenas, also_linked);
  for (const ArenaMemory& memory : space) model.arena_memories.push_back(memory.name);
  model.plans = plans;
  return model;
}

}  // namespace ptekit
