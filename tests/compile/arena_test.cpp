// Replays plans byte by byte, to prove that none lets a live byte be overwritten.
#include <gtest/gtest.h>

#include <algorithm>

#include "image/stages.h"
#include "support/random.h"

namespace ptekit {
namespace {

struct ArenaTestParams {
  device::Address output;
  device::Address scratch;
  device::Address inputs[3];
};

// A graph of steps that only name their buffers.
class SketchedSchedule {
 public:
  SketchedSchedule() : builder_(schedule, entry, {}) {}

  Operand input(int64_t bytes) {
    entry.inputs.push_back({{}, builder_.scratch(bytes)});
    return entry.inputs.back().operand;
  }

  Operand step(int64_t bytes, const std::vector<std::pair<Operand, ReadRules>>& inputs, int64_t scratch_bytes = 0) {
    const ArenaTestParams params{};
    StepDraft draft(params);
    Operand output = builder_.scratch(bytes);
    draft.write(params.output, output);
    if (scratch_bytes > 0) draft.write(params.scratch, builder_.scratch(scratch_bytes));
    for (size_t i = 0; i < inputs.size(); ++i) draft.read(params.inputs[i], inputs[i].first, inputs[i].second);
    builder_.emit({.name = "sketch"}, draft);
    return output;
  }

  Schedule schedule;
  ScheduledEntry entry;

 private:
  Builder builder_;
};

void sketch_at_random(SketchedSchedule& sketch, testing::Random& random) {
  std::vector<Operand> tensors = {sketch.input(random.between(1, 64)), sketch.input(random.between(1, 64))};
  for (int64_t left = random.between(1, 25); left > 0; --left) {
    std::vector<std::pair<Operand, ReadRules>> inputs;
    for (int64_t count = random.between(1, 3); count > 0; --count) {
      const Operand& whole = random.one_in(3) ? tensors[random.between(0, std::ssize(tensors) - 1)] : tensors.back();
      const int64_t skipped = random.one_in(4) ? random.between(0, whole.shape[0] - 1) : 0;
      ReadRules rules{.overread = random.pick({0, 0, 15})};
      if (!random.one_in(4)) rules.lead = random.pick({int64_t{0}, random.between(0, 30)});
      if (rules.lead && random.one_in(3)) rules.exact_lead = random.between(0, *rules.lead);
      inputs.emplace_back(sliced(whole, 0, skipped, whole.shape[0] - skipped), rules);
    }
    tensors.push_back(sketch.step(random.between(1, 64), inputs, random.pick({0, 0, 12})));
  }
  for (const Operand& tensor : tensors) {
    if (tensor == tensors.back() || random.one_in(8)) sketch.entry.outputs.push_back({{}, tensor});
  }
}

// Tracks which buffer each byte holds. A step writes its scratch first, and then its output as early as its leads
// allow.
bool keeps_live_bytes(const SketchedSchedule& sketch, const ArenaLayout& arena) {
  std::vector<BufferId> holder(arena.parts[0].bytes, -1);
  const auto start = [&](BufferId id) { return arena.blocks.at(id).offset; };
  const auto size = [&](BufferId id) { return sketch.schedule.buffers[id].bytes; };
  const auto fill = [&](BufferId id) {
    for (int64_t at = 0; at < size(id); ++at) holder.at(start(id) + at) = id;
  };
  const auto intact_from = [&](BufferId id, int64_t first) {
    return std::ranges::all_of(std::span(holder).subspan(start(id), size(id)).subspan(std::min(first, size(id))),
                               [&](BufferId held) { return held == id; });
  };

  for (const ScheduledPort& input : sketch.entry.inputs) fill(input.operand.buffer);
  for (const Step& step : sketch.entry.steps) {
    const BufferId output = step.references[0].buffer;
    if (step.references[1].writes) fill(step.references[1].buffer);
    for (int64_t written = 0; written < size(output); ++written) {
      holder.at(start(output) + written) = output;
      for (const Reference& used : std::span(step.references).subspan(1)) {
        const bool is_exact = used.rules.exact_lead == start(used.buffer) + used.offset - start(output);
        const std::optional<int64_t> lead = is_exact ? used.rules.exact_lead : used.rules.lead;
        const int64_t consumed = lead ? std::max<int64_t>(written + 1 - *lead, 0) : 0;
        if (!intact_from(used.buffer, used.offset + consumed)) return false;
        if (start(used.buffer) % 4 != 0 ||
            start(used.buffer) + size(used.buffer) + used.rules.overread > arena.parts[0].bytes)
          return false;
      }
    }
  }
  return std::ranges::all_of(sketch.entry.outputs,
                             [&](const ScheduledPort& port) { return intact_from(port.operand.buffer, 0); });
}

}  // namespace

TEST(Arena, NoPlanOverwritesALiveByte) {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    testing::Random random(seed);
    SketchedSchedule sketch;
    sketch_at_random(sketch, random);
    ASSERT_TRUE(keeps_live_bytes(sketch, plan_arena(sketch.schedule, sketch.entry))) << "seed " << seed;
  }
}

TEST(Arena, AChainSlidesDownByItsLeads) {
  SketchedSchedule sketch;
  Operand x = sketch.input(1000);
  for (const int64_t lead : {40, 0, 60}) x = sketch.step(1000, {{x, {.lead = lead}}});
  sketch.entry.outputs.push_back({{}, x});
  ArenaLayout arena = plan_arena(sketch.schedule, sketch.entry);
  EXPECT_EQ(arena.parts[0].bytes, 1100);
  EXPECT_TRUE(keeps_live_bytes(sketch, arena));

  arena.blocks.at(x.buffer).offset += 4;
  EXPECT_FALSE(keeps_live_bytes(sketch, arena)) << "the replay must notice a lead that is too short";
}

TEST(Arena, AChainTakesItsExactLeads) {
  SketchedSchedule sketch;
  Operand x = sketch.input(1000);
  for (const int64_t exact : {8, 0, 12}) x = sketch.step(1000, {{x, {.lead = 200, .exact_lead = exact}}});
  sketch.entry.outputs.push_back({{}, x});
  ArenaLayout arena = plan_arena(sketch.schedule, sketch.entry);
  EXPECT_EQ(arena.parts[0].bytes, 1020);
  EXPECT_TRUE(keeps_live_bytes(sketch, arena));

  arena.blocks.at(sketch.entry.inputs[0].operand.buffer).offset += 4;
  arena.parts[0].bytes += 4;
  EXPECT_FALSE(keeps_live_bytes(sketch, arena)) << "the replay must notice a distance between the two leads";
}

TEST(Arena, AnInputThatIsNeededLaterIsNotOverwritten) {
  SketchedSchedule sketch;
  const Operand x = sketch.input(1000);
  const Operand y = sketch.step(1000, {{x, {.lead = 0}}});
  sketch.entry.outputs.push_back({{}, sketch.step(1000, {{x, {.lead = 0}}, {y, {.lead = 0}}})});
  EXPECT_EQ(plan_arena(sketch.schedule, sketch.entry).parts[0].bytes, 2000);
}

}  // namespace ptekit
