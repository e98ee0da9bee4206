// No pass changes what a graph means, and the image means the same, whichever passes made it.
#include <gtest/gtest.h>

#include <map>

#include "ir/evaluate.h"
#include "passes/passes.h"
#include "passes/random_graph.h"
#include "support/graphs.h"

namespace ptekit::testing {
namespace {

constexpr int kCalls = 4;

// Those that round are held to less, in islands_test.cpp.
std::vector<std::string> passes_that(Pass::Role role) {
  std::vector<std::string> names;
  for (const Pass& pass : all_passes()) {
    if (pass.role == role) names.emplace_back(pass.name);
  }
  return names;
}

const std::vector<std::string> kRounding = passes_that(Pass::Role::Rounds);

TEST(RandomGraphs, KeepTheirMeaningThroughEveryPass) {
  std::map<std::string_view, int> changed;
  for (uint64_t seed = 0; seed < 300; ++seed) {
    const auto graph = random_graph(seed);
    const Calls calls = random_inputs(*graph, seed, kCalls);
    const Results expected = evaluated(*graph, calls);
    std::string before = print(*graph);
    const auto check = [&](std::string_view pass, const ir::Graph& now) {
      if (print(now) == before) return;
      ++changed[pass];
      ASSERT_EQ(evaluated(now, calls), expected) << "seed " << seed << ", " << pass << " of\n" << before;
      before = print(now);
    };
    run_passes(*graph, {.disabled = kRounding, .after_each = check});
  }
  for (const Pass& pass : all_passes()) {
    if (pass.role == Pass::Role::Int8Io || pass.role == Pass::Role::Rounds) continue;
    if (pass.run == order_for_memory) continue;  // these graphs are one operator; see budgets_test.cpp
    EXPECT_GE(changed[pass.name], 30) << pass.name << " is hardly tested; teach random_graph() what it rewrites";
  }
}

TEST(RandomGraphs, CompileToWhatTheyMeanWithEachOptionalPassOnAndOff) {
  std::vector<std::vector<std::string>> choices = {kRounding, optional_passes()};
  for (const std::string& pass : passes_that(Pass::Role::Optimises)) choices.emplace_back(kRounding).push_back(pass);
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const Calls calls = random_inputs(*random_graph(seed), seed, kCalls);
    const Results expected = evaluated(*random_graph(seed), calls);
    for (const std::vector<std::string>& disabled : choices) {
      ASSERT_EQ(compiled(*random_graph(seed), calls, {.disabled_passes = disabled}, "host"), expected)
          << "seed " << seed << " without " << ::testing::PrintToString(disabled) << "\n"
          << print(*random_graph(seed));
    }
  }
}

TEST(RandomGraphs, CompileToWhatTheyMeanOnEachFamilyOfCores) {
  for (const char* target : {"cortex-m0plus", "cortex-m4", "cortex-m55"}) {
    for (uint64_t seed = 0; seed < 4; ++seed) {
      const Calls calls = random_inputs(*random_graph(seed), seed, kCalls);
      EXPECT_EQ(compiled(*random_graph(seed), calls, {.disabled_passes = kRounding}, target),
                evaluated(*random_graph(seed), calls))
          << "seed " << seed << " on " << target;
    }
  }
}

// The caller's side of an int8 port.
Array as_floats(const Array& array, const Port& port, DType declared) {
  if (array.type.dtype == declared) return array;
  Array floats{{declared, array.type.shape, array.type.dim_order}};
  for (const uint8_t byte : array.data) {
    const auto steps = static_cast<float>(static_cast<int8_t>(byte) - port.quantization->zero_point);
    append_value(floats.data, steps * static_cast<float>(port.quantization->scale));
  }
  return floats;
}

TEST(RandomGraphs, Int8PortsStandForTheFloatsThatTheyDequantiseTo) {
  int changed_inputs = 0;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    const auto original = random_graph(seed);
    const auto graph = random_graph(seed);
    run_passes(*graph, {.int8_io = true, .disabled = kRounding});
    ASSERT_EQ(graph->outputs.back().type.dtype, DType::Int8);
    const std::vector<Array> inputs = random_inputs(*graph, seed, 1)[0];
    std::vector<Array> floats;
    for (size_t i = 0; i < inputs.size(); ++i) {
      floats.push_back(as_floats(inputs[i], graph->inputs[i], original->inputs[i].type.dtype));
      changed_inputs += floats[i].type != inputs[i].type ? 1 : 0;
    }
    const std::vector<Array> got = ir::Evaluator().call(*graph, inputs);
    const std::vector<Array> expected = ir::Evaluator().call(*original, floats);
    for (size_t i = 0; i < got.size(); ++i) {
      EXPECT_EQ(as_floats(got[i], graph->outputs[i], expected[i].type.dtype).data, expected[i].data) << "seed " << seed;
    }
  }
  EXPECT_GT(changed_inputs, 50);
}

}  // namespace
}  // namespace ptekit::testing
