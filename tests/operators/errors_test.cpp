// What operators refuse, ahead of time and at run time.
#include <cmath>
#include <numeric>

#include "frontend/executorch/refusals.h"
#include "operators/fixtures.h"
#include "sim/host.h"
#include "support/errors.h"
#include "support/firmware.h"
#include "support/program_builder.h"
#include "support/random.h"

namespace ptekit::testing {
namespace {

Array indices_of(const std::vector<int64_t>& values) {
  return array_of(contiguous_type(DType::Int64, {std::ssize(values)}), values);
}

// op(a constant vector of 4, ..., index, ...), with `before` and `after` around the index.
Program indexing_program(const std::string& op, std::vector<Argument> before, const std::vector<Argument>& after,
                         int64_t results) {
  ProgramBuilder builder;
  before.insert(before.begin(), builder.constant(indices_of({10, 20, 30, 40})));
  const TensorRef index = builder.input(contiguous_type(DType::Int64, {1}));
  before.push_back(op == "aten::index.Tensor_out" ? Argument(std::vector{index}) : index);
  before.insert(before.end(), after.begin(), after.end());
  builder.output(builder.call(op, before, contiguous_type(DType::Int64, {results})));
  return builder.program();
}

TEST(Operators, AnIndexOutOfRangeEndsTheRun) {
  const Program gather = indexing_program("aten::gather.out", {int64_t{0}}, {false}, 1);
  const Program scatter = indexing_program("aten::scatter.value_out", {int64_t{0}}, {int64_t{7}}, 4);
  const Program index = indexing_program("aten::index.Tensor_out", {}, {}, 1);
  const auto is_refused = [](const Program& program, int64_t position, const std::string& target = "host") {
    return fails_with(ExitCode::Faulted, ptekit_status_text(PTEKIT_INDEX_OUT_OF_RANGE),
                      [&] { run_program(program, target, {indices_of({position})}); });
  };
  for (const Program* program : {&gather, &scatter, &index}) {
    for (const int64_t position : Ints{4, -5, int64_t{1} << 32, INT64_MIN})
      EXPECT_TRUE(is_refused(*program, position)) << position;
  }
  EXPECT_TRUE(is_refused(gather, -1));
  EXPECT_TRUE(is_refused(scatter, 4, "cortex-m4"));
  EXPECT_EQ(run_program(index, "host", {indices_of({-4})})[0].data, indices_of({10}).data);
}

// x[mask] = values, or x.masked_scatter(mask, values), for x = 10, 20, 30, 40 and values = 1, 2, ...
std::vector<int64_t> assign_through_mask(bool scatters, bool mask_is_constant, int64_t selected, int64_t count) {
  Array mask{contiguous_type(DType::Bool, {4}), Bytes(4)};
  std::fill_n(mask.data.begin(), selected, 1);
  std::vector<int64_t> values(count);
  std::iota(values.begin(), values.end(), 1);

  ProgramBuilder builder;
  const Array x = indices_of({10, 20, 30, 40});
  const TensorRef self = builder.input(x.type);
  const TensorRef given = builder.input(mask.type);
  const TensorRef used = mask_is_constant ? builder.constant(mask) : given;
  const TensorRef source = builder.constant(indices_of(values));
  builder.output(scatters ? builder.call("aten::masked_scatter.out", {self, used, source}, x.type)
                          : builder.call("aten::index_put.out", {self, std::vector{used}, source, false}, x.type));
  return elements_of<int64_t>(run_program(builder.program(), "host", {x, mask})[0].data);
}

TEST(Operators, AMaskedAssignmentTakesTheCountsThatPyTorchDoes) {
  for (int form = 0; form < 4; ++form) {
    const bool scatters = form >= 2;
    const bool mask_is_constant = form % 2 == 1;
    for (int64_t selected = 0; selected <= 4; ++selected) {
      for (int64_t count = 0; count <= 5; ++count) {
        SCOPED_TRACE(fmt::format("form {}, {} values for {}", form, count, selected));
        const auto assign = [&] { return assign_through_mask(scatters, mask_is_constant, selected, count); };
        if (scatters ? count >= selected : count == selected || count == 1) {
          std::vector<int64_t> expected = {10, 20, 30, 40};
          for (int64_t i = 0; i < selected; ++i) expected[i] = std::min(i + 1, count);
          EXPECT_EQ(assign(), expected);
        } else if (mask_is_constant || count > 4) {
          EXPECT_TRUE(fails_with(ExitCode::BadInput, fmt::format("it has {} values for", count), assign));
        } else {
          EXPECT_TRUE(fails_with(ExitCode::Faulted, ptekit_status_text(PTEKIT_INDEX_OUT_OF_RANGE), assign));
        }
      }
    }
  }
}

TEST(Operators, IntegerDivisionByZeroEndsTheRun) {
  for (const char* op : {"aten::floor_divide.out", "aten::fmod.Tensor_out", "aten::remainder.Tensor_out"}) {
    ProgramBuilder builder;
    const TensorType type = contiguous_type(DType::Int64, {1});
    builder.output(builder.call(op, {builder.input(type), builder.input(type)}, type));
    EXPECT_TRUE(fails_with(ExitCode::Faulted, ptekit_status_text(PTEKIT_DIVISION_BY_ZERO),
                           [&] { run_program(builder.program(), "host", {indices_of({1}), indices_of({0})}); }));
    const int64_t wrapped = std::string_view(op) == "aten::floor_divide.out" ? INT64_MIN : 0;
    EXPECT_EQ(run_program(builder.program(), "host", {indices_of({INT64_MIN}), indices_of({-1})})[0].data,
              indices_of({wrapped}).data);
  }
}

TEST(Operators, ThoseLeftOutAreRefusedTogetherWithTheirReasons) {
  ProgramBuilder builder;
  const TensorType type = contiguous_type(DType::Float32, {2});
  const TensorRef x = builder.input(type);
  for (const Refusal& refusal : refused_operators()) builder.output(builder.call(std::string(refusal.name), {x}, type));
  for (const Refusal& refusal : refused_operators()) {
    EXPECT_TRUE(fails_with(ExitCode::Unsupported, fmt::format("{} is not supported: {}", refusal.name, refusal.reason),
                           [&] { compile(builder.program(), {}); }));
  }
}

TEST(Operators, ARawConvolutionOfQuantizedValuesIsRefused) {
  ProgramBuilder builder;
  const TensorType type = contiguous_type(DType::Int8, {1, 1, 1, 1});
  const TensorRef x = builder.input(contiguous_type(DType::Float32, type.shape));
  const TensorRef quantized = builder.call("cortex_m::quantize_per_tensor.out",
                                           {x, 0.1, int64_t{0}, int64_t{-128}, int64_t{127}, int64_t{1}}, type);
  const TensorRef weights = builder.constant({type, {3}});
  builder.output(builder.call("aten::convolution.out",
                              {quantized, weights, None{}, Ints{1}, Ints{0}, Ints{1}, false, Ints{0}, int64_t{1}},
                              type));
  EXPECT_TRUE(fails_with(ExitCode::Unsupported, "known miscompile", [&] { compile(builder.program(), {}); }));
}

TEST(Operators, ASumOfAHugeViewIsRefusedRatherThanFolded) {
  ProgramBuilder builder;
  const Shape shape = {1 << 18, 1 << 18};
  const TensorRef ones = builder.call("aten::ones.out", {shape}, contiguous_type(DType::Float32, shape));
  builder.output(
      builder.call("aten::sum.IntList_out", {ones, None{}, false, None{}}, contiguous_type(DType::Float32, {})));
  EXPECT_TRUE(fails_with(ExitCode::Unsupported, "256 MiB", [&] { compile(builder.program(), {}); }));
}

TEST(Operators, IndexPutWritesIntoStateWithoutCopyingIt) {
  ProgramBuilder builder;
  const TensorType one = contiguous_type(DType::Int64, {1});
  const TensorRef cache = builder.state(contiguous_type(DType::Int64, {1000}));
  const TensorRef position = builder.input(one);
  builder.call_with_values("aten::index_put_.", {cache.id, builder.add(std::vector{position}), builder.input(one).id,
                                                 builder.add(false), cache.id});
  builder.output(builder.call("aten::sum.IntList_out", {cache, Ints{0}, true, None{}}, one));

  const CompiledModel model = compile(builder.program(), {});
  EXPECT_LT(model.region_bytes[PTEKIT_ARENA], 100);
  const auto results = run_on_host(model, {{0, {indices_of({3}), indices_of({5})}},
                                           {0, {indices_of({999}), indices_of({6})}},
                                           {0, {indices_of({3}), indices_of({1})}}});
  EXPECT_EQ(results[1].outputs[0].data, indices_of({11}).data);
  EXPECT_EQ(results[2].outputs[0].data, indices_of({7}).data);
}

// Changes one number, or one input's type or shape. Outputs are made to take any size, so that more mutants run.
void mutate(Method& method, Random& random) {
  for (const ValueId id : method.outputs) std::get<Tensor>(method.values[id]).dynamism = Dynamism::Unbounded;
  Value& value = method.values[random.between(0, std::ssize(method.values) - 1)];
  if (std::holds_alternative<int64_t>(value)) {
    value =
        random.one_in(3) ? random.pick<int64_t>({INT64_MIN, INT64_MAX, INT32_MIN, INT32_MAX}) : random.between(-3, 6);
  } else if (std::holds_alternative<double>(value)) {
    value = random.pick<double>({0, -1, 1e-300, 1e300, NAN, INFINITY});
  } else if (auto* flag = std::get_if<bool>(&value)) {
    *flag = !*flag;
  } else if (auto* list = std::get_if<IntList>(&value); list != nullptr && !list->items.empty()) {
    list->items.resize(random.between(0, 5), list->items.back());
  } else if (auto* tensor = std::get_if<Tensor>(&value); tensor != nullptr && !tensor->data) {
    Shape shape = tensor->type.shape;
    if (random.one_in(4)) shape.resize(random.between(0, 5), 2);
    if (!shape.empty()) shape[random.between(0, std::ssize(shape) - 1)] = random.between(0, 5);
    const DType other = random.pick(
        {DType::Bool, DType::UInt8, DType::Int16, DType::Int64, DType::Float16, DType::Float32, DType::Float64});
    tensor->type = contiguous_type(random.one_in(4) ? other : tensor->type.dtype, shape);
  }
}

// Returns whether the mutant ran. Any failure but a clear error is the test's; the sanitizers find the quiet ones.
bool run_mutant(const Program& program, Random& random) {
  constexpr uint32_t kLargestArena = 1 << 20;
  CompiledModel model;
  try {
    model = compile(program, {});
  } catch (const Error&) {
    return false;
  }
  if (model.region_bytes[PTEKIT_ARENA] > kLargestArena) return false;
  ModelCall call;
  for (const Port& port : model.entries.front().inputs) {
    call.inputs.push_back(random.one_in(2) ? random.bytes(port.type) : Array{port.type, Bytes(port.type.bytes())});
  }
  try {
    run_on_host(model, {call});
  } catch (const Error& error) {
    const auto says = [&](ptekit_status status) {
      return std::string_view(error.what()).find(ptekit_status_text(status)) != std::string_view::npos;
    };
    EXPECT_TRUE(says(PTEKIT_INDEX_OUT_OF_RANGE) || says(PTEKIT_DIVISION_BY_ZERO))
        << program.methods.front().name << ": " << error.what();
  }
  return true;
}

TEST(Operators, OddArgumentsAreRefusedOrRunSafely) {
  constexpr int kMutantsPerCase = 20;
  Random random(::testing::GTEST_FLAG(random_seed));
  int ran = 0;
  int refused = 0;
  for (const std::string& family : operator_families()) {
    for (const Program& original : single_cases(read_family(family))) {
      for (int round = 0; round < kMutantsPerCase; ++round) {
        Program mutant = original;
        for (int changes = 0; changes <= round % 3; ++changes) mutate(mutant.methods.front(), random);
        ++(run_mutant(mutant, random) ? ran : refused);
      }
    }
  }
  EXPECT_GT(ran, 1000);
  EXPECT_GT(refused, 1000);
}

}  // namespace
}  // namespace ptekit::testing
