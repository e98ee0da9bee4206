// Branches, loops and the arithmetic on numbers.
#include "compile/small_programs.h"
#include "support/firmware.h"

namespace ptekit::testing {
namespace {

// Adds a torch.cond whose sides are built by the two functions, and returns its result.
TensorRef add_cond(ProgramBuilder& builder, ValueId condition, const TensorType& type,
                   const std::function<TensorRef()>& if_true, const std::function<TensorRef()>& if_false) {
  const TensorRef result = builder.planned(type);
  const auto add_side = [&](ValueId runs_if, const std::function<TensorRef()>& side, int32_t jumps_after) {
    const size_t jump = builder.method().instructions.size();
    builder.method().instructions.emplace_back(JumpIfFalse{runs_if});
    const TensorRef value = side();
    std::vector<Instruction>& instructions = builder.method().instructions;
    instructions.emplace_back(Move{value.id, result.id});
    std::get<JumpIfFalse>(instructions[jump]).destination = static_cast<int32_t>(instructions.size()) + jumps_after;
  };
  add_side(condition, if_true, 1);
  add_side(builder.add(false), if_false, 0);
  return result;
}

Array truth(bool value) { return {contiguous_type(DType::Bool, {}), {static_cast<uint8_t>(value)}}; }

Array computed_number(const std::string& op, const std::vector<Argument>& arguments, const Argument& placeholder) {
  ProgramBuilder builder;
  std::vector<ValueId> values;
  values.reserve(arguments.size() + 1);
  for (const Argument& argument : arguments) values.push_back(builder.add(argument));
  values.push_back(builder.add(placeholder));
  builder.call_with_values("executorch_prim::" + op, values);
  builder.output({values.back()});
  return run_program(builder.program(), "host", {}).at(0);
}

}  // namespace

TEST(ControlFlow, NestedBranchesTakeEachSide) {
  ProgramBuilder builder;
  const TensorType type = int8_type({2});
  const TensorRef outer = builder.input(truth(true).type);
  const TensorRef inner = builder.input(truth(true).type);
  const TensorRef x = builder.input(type);
  const auto at_least = [&](int8_t low) {
    return [&, low] { return maximum_of(builder, x, builder.constant(int8_array({2}, {low, low})), type); };
  };
  builder.output(add_cond(
      builder, outer.id, type, [&] { return add_cond(builder, inner.id, type, at_least(1), at_least(2)); },
      [&] { return x; }));
  builder.output(x);
  const Array given = int8_array({2}, {-5, 9});
  EXPECT_TRUE(gives(builder, {{{truth(true), truth(true), given}, {int8_array({2}, {1, 9}), given}},
                              {{truth(true), truth(false), given}, {int8_array({2}, {2, 9}), given}},
                              {{truth(false), truth(true), given}, {given, given}}}));
}

TEST(ControlFlow, AConstantConditionLeavesNoJump) {
  ProgramBuilder builder;
  const TensorType type = int8_type({2});
  const TensorRef x = builder.input(type);
  const auto unsupported_side = [&] { return builder.call("vendor::never.out", {x}, type); };
  builder.output(add_cond(builder, builder.constant(truth(false)).id, type, unsupported_side, [&] { return x; }));
  EXPECT_TRUE(operators_with_steps(builder.program()).empty());
}

TEST(ControlFlow, ALoopStacksTheResultOfEachRound) {
  ProgramBuilder builder;
  const TensorType row = int8_type({2});
  const TensorRef x = builder.input(row);
  const TensorRef stack = builder.planned(int8_type({3, 2}), Dynamism::Bounded);
  const ValueId round = builder.add(int64_t{0});
  const ValueId done = builder.add(false);
  const TensorRef item = maximum_of(builder, x, builder.constant(int8_array({2}, {0, 0})), row);
  builder.call_with_values("executorch_prim::et_copy_index.tensor", {stack.id, item.id, round});
  builder.call_with_values("executorch_prim::add.Scalar", {round, builder.add(int64_t{1}), round});
  builder.call_with_values("executorch_prim::eq.Scalar", {round, builder.add(int64_t{3}), done});
  builder.method().instructions.emplace_back(JumpIfFalse{done, 0});
  builder.output(stack);
  EXPECT_TRUE(gives(builder, {{{int8_array({2}, {-4, 6})}, {int8_array({3, 2}, {0, 6, 0, 6, 0, 6})}}}));
}

TEST(ControlFlow, AnEndlessLoopIsRefused) {
  ProgramBuilder builder;
  const ValueId never = builder.add(false);
  builder.method().instructions.emplace_back(JumpIfFalse{never, 0});
  EXPECT_TRUE(fails_with(ExitCode::Unsupported, "loops repeat", [&] { compile(builder.program(), {}); }));
}

TEST(ControlFlow, NumbersFollowPython) {
  const auto value = [](const std::string& op, const std::vector<Argument>& arguments) {
    const Array result = computed_number(op, arguments, int64_t{0});
    return std::pair(result.type.dtype, element_at(result.type.dtype, result.data, 0));
  };
  EXPECT_EQ(value("floordiv.Scalar", {int64_t{-7}, int64_t{2}}), std::pair(DType::Int64, -4.0));
  EXPECT_EQ(value("mod.int", {int64_t{-7}, int64_t{2}}), std::pair(DType::Int64, 1.0));
  EXPECT_EQ(value("truediv.Scalar", {int64_t{7}, int64_t{2}}), std::pair(DType::Float64, 3.5));
  EXPECT_EQ(value("mul.Scalar", {int64_t{3}, 0.5}), std::pair(DType::Float64, 1.5));
  EXPECT_EQ(value("round.Scalar", {2.5}), std::pair(DType::Int64, 2.0));
  EXPECT_EQ(value("le.Scalar", {int64_t{2}, 2.0}), std::pair(DType::Bool, 1.0));
  EXPECT_TRUE(fails_with(ExitCode::BadInput, "64 bits", [&] { value("add.Scalar", {INT64_MAX, int64_t{1}}); }));
  EXPECT_TRUE(fails_with(ExitCode::BadInput, "by zero", [&] { value("mod.int", {int64_t{1}, int64_t{0}}); }));
}

}  // namespace ptekit::testing
