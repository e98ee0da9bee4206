#include "compile/drafter.h"

#include <algorithm>
#include <set>

namespace ptekit {
namespace {

// Without Helium, the kernels that use spare arena add 2 KB of code, which is over a tenth of a small model's flash.
constexpr int64_t kFewConstants = 16 << 10;

constexpr size_t kStepsPerStride = 500;

SpareArena spare_arena(const ScheduledEntry& entry, const ArenaLayout& arena, int64_t arena_bytes, double share) {
  std::vector<ArenaBlock> blocks;
  blocks.reserve(arena.blocks.size());
  for (const auto& [id, block] : arena.blocks) blocks.push_back(block);
  const std::vector<int64_t> in_use = bytes_in_use(blocks, entry.steps.size());
  SpareArena spare;
  for (size_t step = 0; step < in_use.size(); ++step) {
    const auto bytes = static_cast<int64_t>(share * static_cast<double>(arena_bytes - in_use[step]));
    int64_t& least = spare.by_instruction.emplace(entry.steps[step].summary.instruction, bytes).first->second;
    least = std::min(least, bytes);
  }
  return spare;
}

bool are_the_same(const std::vector<std::vector<Cascade>>& first, const std::vector<std::vector<Cascade>>& second) {
  const auto key = [](const Cascade& cascade) {
    return std::tuple(cascade.stages.data(), cascade.stages.size(), cascade.band_rows);
  };
  return std::ranges::equal(first, second,
                            [&](const auto& a, const auto& b) { return std::ranges::equal(a, b, {}, key, key); });
}

}  // namespace

int64_t Plan::part_bytes(size_t part) const {
  int64_t bytes = 0;
  for (const ArenaLayout& arena : arenas)
    bytes = std::max(bytes, part < arena.parts.size() ? arena.parts[part].bytes : 0);
  return bytes;
}

int64_t Plan::arena_bytes() const {
  int64_t bytes = 0;
  for (size_t part = 0; part < kArenaRegions.size(); ++part) bytes += part_bytes(part);
  return bytes;
}

bool Plan::fits(const ArenaSpace& space, int64_t limit) const {
  return arena_bytes() <= limit && (space.empty() || part_bytes(space.size() - 1) <= space.back().bytes);
}

double Plan::cycles(const ArenaSpace& space) const {
  double sum = 0;
  for (const ScheduledEntry& entry : schedule.entries) {
    for (const Step& step : entry.steps) sum += step.cycles * static_cast<double>(step.runs);
  }
  for (const ArenaLayout& arena : arenas) {
    for (size_t part = 0; part < space.size(); ++part) sum += arena.parts[part].traffic * space[part].wait_per_byte;
  }
  return sum;
}

int64_t Plan::bytes_of(BufferKind kind) const {
  const bool has_fixed_places = kind == BufferKind::NpuScratch || kind == BufferKind::FastScratch;
  std::set<BufferId> counted;
  int64_t bytes = 0;
  for (const ScheduledEntry& entry : schedule.entries) {
    for (const Step& step : entry.steps) {
      for (const Reference& reference : step.references) {
        const Buffer& buffer = schedule.buffers[reference.buffer];
        if (buffer.kind != kind || !counted.insert(reference.buffer).second) continue;
        bytes = has_fixed_places ? std::max(bytes, buffer.npu_offset + buffer.bytes) : bytes + buffer.bytes;
      }
    }
  }
  return bytes;
}

void Drafter::add_entry(const ir::Graph& graph, Problems& problems) {
  graphs_.push_back(&graph);
  plain_->cascades.emplace_back();
  plain_->schedule.entries.push_back(
      emit_graph(plain_->schedule, state_, graph, {features_, tuning_, &none_}, problems, {}, &layers_.emplace_back()));
  plain_->can_use_spare = none_.was_asked;
}

void Drafter::place_buffers(Plan& plan, const ArenaSpace& space) const {
  for (ScheduledEntry& entry : plan.schedule.entries) {
    remove_dead_steps(plan.schedule, entry);
    refuse_undefined_reads(plan.schedule, entry);
    place_in_npu_scratch(plan.schedule, entry);
    settle_fates(entry);
    plan.arenas.push_back(plan_arena(plan.schedule, entry, space, tuning_.caches_ram));
  }
}

SharedPlan Drafter::emit(std::vector<std::vector<Cascade>> cascades, std::vector<SpareArena> spare,
                         const ArenaSpace& space) const {
  auto plan = std::make_shared<Plan>(Plan{.cascades = std::move(cascades), .can_use_spare = plain_->can_use_spare});
  StateBuffers state;
  Problems problems;
  spare.resize(graphs_.size());
  for (size_t i = 0; i < graphs_.size(); ++i) {
    plan->schedule.entries.push_back(
        emit_graph(plan->schedule, state, *graphs_[i], {features_, tuning_, &spare[i]}, problems, plan->cascades[i]));
  }
  problems.throw_if_any();
  place_buffers(*plan, space);
  return plan;
}

SharedPlan Drafter::plain(const ArenaSpace& space) {
  if (plain_->arenas.empty()) place_buffers(*plain_, {});
  return space.size() > 1 ? emit(plain_->cascades, {}, space) : plain_;
}

const std::list<CascadeSearch>& Drafter::searches() {
  for (size_t i = searches_.size(); i < graphs_.size(); ++i) {
    Schedule& schedule = plain()->schedule;
    searches_.emplace_back(schedule, schedule.entries[i], layers_[i], Machine{features_, tuning_});
  }
  return searches_;
}

int64_t Drafter::least_peak() {
  return std::ranges::max_element(searches(), {}, &CascadeSearch::least_peak)->least_peak();
}
int64_t Drafter::plain_peak() {
  return std::ranges::max_element(searches(), {}, &CascadeSearch::plain_peak)->plain_peak();
}

CascadeSearch::Choice Drafter::cost_of_peak(int64_t peak) {
  CascadeSearch::Choice sum;
  for (const CascadeSearch& search : searches()) {
    const CascadeSearch::Choice choice = search.choose(peak);
    sum.added_cycles += choice.added_cycles;
    sum.added_flash += choice.added_flash;
  }
  return sum;
}

SharedPlan Drafter::with_peak(int64_t peak, const ArenaSpace& space) {
  std::vector<std::vector<Cascade>> cascades;
  for (const CascadeSearch& search : searches()) cascades.push_back(search.choose(peak).cascades);
  return are_the_same(cascades, plain_->cascades) ? plain(space) : emit(std::move(cascades), {}, space);
}

// Packing adds to the estimates, since the leads of layers that work in place add up. So it aims lower and lower.
SharedPlan Drafter::within(int64_t limit, const ArenaSpace& space) {
  constexpr int kAttempts = 4;
  SharedPlan smallest = plain(space);
  const int64_t least = least_peak();
  const auto attempt = [&](int64_t peak) {
    const SharedPlan plan = with_peak(peak, space);
    if (plan->fits(space, limit) || plan->arena_bytes() < smallest->arena_bytes()) smallest = plan;
    return plan->arena_bytes();
  };
  int64_t peak = std::min(limit, plain_peak());
  for (int count = 0; count < kAttempts && peak > least && !smallest->fits(space, limit); ++count) {
    peak -= std::max(attempt(peak) - limit, peak / 128) << count;
  }
  // The same for every limit, so that the smallest plan meets a limit of its own size.
  for (const int64_t lower : {least, least - least / 16, least - least / 4}) {
    if (smallest->fits(space, std::max(limit, least))) break;
    attempt(lower);
  }
  return smallest;
}

SharedPlan Drafter::sped_up(const SharedPlan& lean, int64_t limit, const ArenaSpace& space) const {
  if (!lean->can_use_spare || tuning_.goal == Goal::Size) return lean;
  if (tuning_.goal != Goal::Speed && !features_.mve && plain_->bytes_of(BufferKind::Constant) < kFewConstants)
    return lean;
  // Idle bytes may not lie together, and leads add up here too. So it lends less and less: first of the growth, which
  // hits the fullest steps, and then of all.
  const int64_t least = lean->arena_bytes();
  const int64_t growth = std::max<int64_t>(limit - least, 0);
  const std::pair<int64_t, double> attempts[] = {
      {growth, 1}, {growth * 7 / 8, 1}, {growth * 3 / 4, 1}, {growth / 2, 1}, {0, 1}, {0, 0.75}, {0, 0.5}, {0, 0.25},
      {0, 0.05}};
  // Each attempt emits the whole model, so a very deep one takes larger strides.
  size_t steps = 0;
  for (const ScheduledEntry& entry : lean->schedule.entries) steps += entry.steps.size();
  const size_t stride = std::min<size_t>(1 + steps / kStepsPerStride, 4);
  for (size_t attempt = growth == 0 ? 4 : 0; attempt < std::size(attempts); attempt += stride) {
    const auto [more, share] = attempts[attempt];
    std::vector<SpareArena> spare;
    spare.reserve(graphs_.size());
    for (size_t i = 0; i < graphs_.size(); ++i) {
      spare.push_back(spare_arena(lean->schedule.entries[i], lean->arenas[i], least + more, share));
    }
    SharedPlan plan = emit(lean->cascades, std::move(spare), space);
    if (plan->fits(space, least + growth)) return plan;
  }
  return lean;
}

}  // namespace ptekit
