// Whatever RAM a plan is made for, it gives the plain plan's bits, within exactly the memory that it reports. Runs
// start from memory full of one byte, between guards, so a live byte that is overwritten shows in the results.
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>

#include "compile/random_network.h"
#include "ir/build.h"
#include "passes/passes.h"
#include "support/firmware.h"
#include "support/graphs.h"
#include "support/random.h"
#include "target/target.h"

namespace ptekit::testing {
namespace {

uint64_t first_seed() {
  const char* text = std::getenv("PTEKIT_TEST_SEED");
  return text != nullptr ? std::stoull(text) : 0;
}

CompiledModel plan_of(uint64_t seed, const std::string& target, const Tuning& tuning) {
  CompileOptions options{
      .features = parse_target(target).features(), .tuning = tuning, .disabled_passes = {"integer-islands"}};
  if (tuning.cascades == Cascades::Never) options.disabled_passes.emplace_back("order-for-memory");
  return compile(*random_network(seed), options);
}

Results results_of(const CompiledModel& model, uint64_t seed, const std::string& target) {
  Results results;
  std::vector<ModelCall> calls;
  for (const std::vector<Array>& inputs : random_inputs(*random_network(seed), seed, 2))
    calls.push_back({.inputs = inputs});
  for (const CallResult& call : run_calls(model, calls, target, "gcc")) {
    results.emplace_back();
    for (const Array& output : call.outputs) results.back().push_back(output.data);
  }
  return results;
}

// Kernels may read a few bytes past a tensor, which the arena must hold too.
void expect_no_idle_end(const CompiledModel& model) {
  int64_t end = 0;
  for (const ArenaBlock& block : model.entries[0].arena) end = std::max(end, block.offset + block.bytes);
  EXPECT_LE(model.arena_bytes() - end, 32U);
}

TEST(RamBudgets, AnyThatTheSmallestPlanMeetsIsMetWithThePlainPlansBits) {
  std::map<std::string, int> cascaded;
  for (uint64_t seed = first_seed(); seed < first_seed() + 200; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    const CompiledModel plain = plan_of(seed, "host", {.cascades = Cascades::Never});
    const CompiledModel smallest = plan_of(seed, "host", {.goal = Goal::Ram});
    const auto least = static_cast<int64_t>(smallest.arena_bytes());
    const int64_t budget = Random(seed).between(least, std::max<int64_t>(least, plain.arena_bytes()));
    const CompiledModel bounded = plan_of(seed, "host", {.max_ram = budget});
    EXPECT_LE(bounded.arena_bytes(), budget);
    EXPECT_LE(plan_of(seed, "host", {.max_ram = least}).arena_bytes(), least);

    const Results expected = results_of(plain, seed, "host");
    for (const CompiledModel* model : {&smallest, &bounded}) {
      ASSERT_EQ(results_of(*model, seed, "host"), expected);
      expect_no_idle_end(*model);
      for (const auto& [first, last] : model->entries[0].cascades) {
        std::set<std::string> kinds;
        for (int32_t step = first; step < last; ++step) kinds.insert(model->entries[0].steps[step].op);
        for (const std::string& kind : kinds) ++cascaded[kind];
      }
    }
  }
  for (const char* kind :
       {"convolution", "depthwise", "transposed convolution", "float convolution", "pool", "global pool", "sum", "pair",
        "table", "concat", "nearest", "broadcast", "resample", "bilinear", "quantize"}) {
    EXPECT_GE(cascaded[kind], 5) << kind << " is hardly ever in a cascade";
  }
}

class CascadesOn : public ::testing::TestWithParam<std::string> {};

TEST_P(CascadesOn, EachFamilyOfCoresGiveThePlainPlansBits) {
  const std::string target = "cortex-" + GetParam();
  for (uint64_t seed = first_seed(); seed < first_seed() + 5; ++seed) {
    const CompiledModel plain = plan_of(seed, target, {.cascades = Cascades::Never});
    const CompiledModel smallest = plan_of(seed, target, {.goal = Goal::Ram});
    const auto between = static_cast<int64_t>(smallest.arena_bytes() + plain.arena_bytes()) / 2;
    const Results expected = results_of(plain, seed, target);
    EXPECT_EQ(results_of(smallest, seed, target), expected) << "seed " << seed;
    EXPECT_EQ(results_of(plan_of(seed, target, {.goal = Goal::Speed, .max_ram = between}), seed, target), expected)
        << "seed " << seed;
  }
}

INSTANTIATE_TEST_SUITE_P(Cores, CascadesOn, ::testing::Values("m0plus", "m4", "m55"),
                         [](const auto& core) { return core.param; });

TEST(RamBudgets, AnArenaThatFitsNoOneMemoryIsSpreadOverSeveral) {
  int spread = 0;
  for (uint64_t seed = first_seed(); seed < first_seed() + 60; ++seed) {
    const CompiledModel plain = plan_of(seed, "host", {.cascades = Cascades::Never});
    const auto bytes = static_cast<int64_t>(plain.arena_bytes());
    const std::vector<ArenaMemory> memories = {
        {"slow", bytes * 3 / 4, 2}, {"small", bytes / 8, 1}, {"fast", bytes / 2}};
    const CompiledModel model = plan_of(seed, "host", {.memories = memories, .cascades = Cascades::Never});
    ASSERT_EQ(results_of(model, seed, "host"), results_of(plain, seed, "host")) << "seed " << seed;
    for (size_t part = 0; part < model.arena_memories.size(); ++part) {
      const auto memory = std::ranges::find(memories, model.arena_memories[part], &ArenaMemory::name);
      EXPECT_LE(model.region_bytes[kArenaRegions[part]], memory->bytes) << "seed " << seed;
    }
    if (model.arena_memories.size() < 2) continue;
    EXPECT_EQ(model.arena_memories[0], "fast");
    ++spread;
  }
  EXPECT_GE(spread, 15);
}

// Four branches that each widen and then narrow, with all the widenings first.
std::unique_ptr<ir::Graph> four_branches() {
  auto graph = std::make_unique<ir::Graph>("forward");
  const ir::Value x = add_input(*graph, DType::Float32, {1, 16});
  const ir::Value column = add_input(*graph, DType::Float32, {64, 1});
  std::vector<ir::Value> branches;
  for (int32_t i = 0; i < 8; ++i) {
    graph->set_origin("layer", i);
    branches.push_back(i < 4 ? apply(*graph, ir::Function::MultiplyAdd, DType::Float32, {x, column, i + 1})
                             : reduced(ir::Function::MaximumOf, branches[i - 4], {true, false}));
  }
  graph->set_origin("outputs", 8);
  add_outputs(*graph, {branches.begin() + 4, branches.end()});
  return graph;
}

TEST(OrderForMemory, FinishesOneBranchBeforeItStartsTheNext) {
  constexpr uint64_t kWideBytes = uint64_t{64} * 16 * sizeof(float);
  EXPECT_GT(compile(*four_branches(), {.disabled_passes = {"order-for-memory", "cascade"}}).arena_bytes(),
            4 * kWideBytes);
  EXPECT_LT(compile(*four_branches(), {.disabled_passes = {"cascade"}}).arena_bytes(), 2 * kWideBytes);
  const Calls calls = random_inputs(*four_branches(), 1, 1);
  EXPECT_EQ(compiled(*four_branches(), calls, {}, "host"),
            compiled(*four_branches(), calls, {.disabled_passes = {"order-for-memory"}}, "host"));
}

}  // namespace
}  // namespace ptekit::testing
