// Views, state, folding and the errors of lowering.
#include <gmock/gmock.h>

#include "compile/small_programs.h"

namespace ptekit::testing {

using ::testing::ElementsAre;

TEST(Lower, AViewWithoutAnInstructionFollowsPyTorchsOrder) {
  ProgramBuilder builder;
  const TensorType image{DType::Int8, {1, 2, 1, 3}, channels_last_order()};
  builder.output(builder.view(builder.input(image), int8_type({6})));
  EXPECT_TRUE(gives(builder, {{{array_of<int8_t>(image, {1, 4, 2, 5, 3, 6})}, {int8_array({6}, {1, 2, 3, 4, 5, 6})}}}));
}

TEST(Lower, TransposesThatCancelLeaveNoStep) {
  ProgramBuilder builder;
  const TensorRef turned =
      builder.call("cortex_m::transpose.out", {builder.input(int8_type({2, 3})), Ints{1, 0}}, int8_type({3, 2}));
  builder.output(builder.call("aten::permute_copy.out", {turned, Ints{1, 0}}, int8_type({2, 3})));
  EXPECT_THAT(operators_with_steps(builder.program()), ElementsAre());
}

TEST(Lower, StateIsKeptBetweenCalls) {
  for (const bool has_initial_value : {true, false}) {
    ProgramBuilder builder;
    const TensorType type = int8_type({2});
    const TensorRef highest = builder.state(type, has_initial_value ? std::optional(Bytes{5, 5}) : std::nullopt);
    const TensorRef before = builder.call("aten::clone.out", {highest, None{}}, type);
    builder.call_with_values("cortex_m::maximum.out", {highest.id, builder.input(type).id, highest.id, highest.id});
    builder.output(before);
    const int8_t start = has_initial_value ? 5 : 0;
    EXPECT_TRUE(gives(builder, {{{int8_array({2}, {9, -1})}, {int8_array({2}, {start, start})}},
                                {{int8_array({2}, {1, 7})}, {int8_array({2}, {9, start})}},
                                {{int8_array({2}, {0, 0})}, {int8_array({2}, {9, 7})}}}));
  }
}

TEST(Lower, RefusesAReadOfMemoryThatNothingWrites) {
  for (const bool memory_is_reused : {false, true}) {
    ProgramBuilder builder;
    const TensorType type = int8_type({2});
    const TensorRef orphan = builder.planned(type);
    const TensorRef first = maximum_of(builder, builder.input(type), orphan, type);
    const TensorRef second = memory_is_reused ? builder.view(orphan, type) : builder.planned(type);
    builder.call_with_values("cortex_m::maximum.out", {first.id, first.id, second.id, second.id});
    builder.output(second);
    EXPECT_TRUE(fails_with(ExitCode::Unsupported, "instruction 0: cortex_m::maximum.out reads a tensor that nothing",
                           [&] { compile(builder.program(), {}); }));
  }
}

TEST(Lower, WorkOnConstantsIsDoneOnTheHost) {
  ProgramBuilder builder;
  const TensorType type = int8_type({3});
  const TensorRef floor = maximum_of(builder, builder.constant(int8_array({3}, {1, 5, 3})),
                                     builder.constant(int8_array({3}, {4, 2, 3})), type);
  builder.output(builder.call("cortex_m::minimum.out", {builder.input(type), floor}, type));
  EXPECT_THAT(operators_with_steps(builder.program()), ElementsAre("cortex_m::minimum.out"));
  EXPECT_TRUE(gives(builder, {{{int8_array({3}, {9, 9, 0})}, {int8_array({3}, {4, 5, 0})}}}));
}

TEST(Lower, UnusedStepsAndConstantsAreDropped) {
  ProgramBuilder builder;
  const TensorType type = int8_type({4096});
  const TensorRef x = builder.input(type);
  maximum_of(builder, x, builder.constant({type, Bytes(4096, 7)}), type);
  builder.output(x);
  const CompiledModel model = compile(builder.program(), {});
  EXPECT_TRUE(model.kernels.empty());
  EXPECT_LT(model.image.size(), 256U);
}

TEST(Lower, EachInputShapeGetsAnEntryPoint) {
  ProgramBuilder builder;
  const TensorRef x = builder.input(int8_type({8, 4}), Dynamism::Bounded);
  builder.output(builder.call("cortex_m::transpose.out", {x, Ints{1, 0}}, int8_type({4, 8}), Dynamism::Bounded));
  const CompiledModel model = compile(builder.program(), {.entries = {{"forward", {{3, 4}}}, {"forward"}}});
  EXPECT_EQ(model.entries.at(0).outputs.at(0).type.shape, (Shape{4, 3}));
  EXPECT_EQ(model.entries.at(1).outputs.at(0).type.shape, (Shape{4, 8}));
  EXPECT_TRUE(fails_with(ExitCode::BadInput, "takes at most [8, 4]",
                         [&] { compile(builder.program(), {.entries = {{"forward", {{9, 4}}}}}); }));
}

TEST(Lower, Int8PortsDropTheConversionsAtTheEdge) {
  ProgramBuilder builder;
  const TensorType floats = contiguous_type(DType::Float32, {4});
  const auto convert = [&](const char* op, TensorRef x, const TensorType& type) {
    return builder.call(op, {x, 0.5, int64_t{3}, int64_t{-128}, int64_t{127}, int64_t{1}}, type);
  };
  const TensorRef q = convert("cortex_m::quantize_per_tensor.out", builder.input(floats), int8_type({4}));
  builder.output(convert("cortex_m::dequantize_per_tensor.out", maximum_of(builder, q, q, int8_type({4})), floats));

  EXPECT_THAT(operators_with_steps(builder.program(), {.int8_io = true}), ElementsAre("cortex_m::maximum.out"));
  const CompiledEntry entry = compile(builder.program(), {.int8_io = true}).entries.at(0);
  EXPECT_EQ(entry.inputs.at(0).type, int8_type({4}));
  EXPECT_EQ(entry.outputs.at(0).type, int8_type({4}));
  EXPECT_EQ(entry.inputs.at(0).quantization, (Quantization{0.5, 3}));
}

TEST(Lower, ListsEveryProblemAtOnce) {
  ProgramBuilder builder;
  const TensorType type = int8_type({3});
  const TensorRef x = builder.call("vendor::first.out", {builder.input(type)}, type);
  const TensorRef y = builder.call("cortex_m::maximum.out", {x, x, x}, type);
  builder.output(builder.call("vendor::second.out", {y}, type));
  for (const char* words : {"3 problems", "vendor::first.out", "it has 4 arguments", "vendor::second.out"}) {
    EXPECT_TRUE(fails_with(ExitCode::Unsupported, words, [&] { compile(builder.program(), {}); }));
  }
}

TEST(Lower, RefusesAResultOfAnotherShapeThanDeclared) {
  ProgramBuilder builder;
  const TensorRef x = builder.input(int8_type({3}));
  builder.output(maximum_of(builder, x, x, int8_type({4})));
  EXPECT_TRUE(fails_with(ExitCode::BadInput, "give a int8 [3] result, but the file declares int8 [4]",
                         [&] { compile(builder.program(), {}); }));
}

}  // namespace ptekit::testing
