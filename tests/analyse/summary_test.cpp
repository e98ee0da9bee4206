#include "analyse/summary.h"

#include <gmock/gmock.h>

#include "analyse/tensors.h"
#include "format/model_file.h"
#include "support/paths.h"
#include "support/program_builder.h"
#include "support/sample_programs.h"

namespace ptekit::testing {
namespace {

using ::testing::ElementsAre;

TensorType floats(const Shape& shape) { return contiguous_type(DType::Float32, shape); }

uint64_t macs_of(const std::string& op, const std::vector<Shape>& inputs, const Shape& output,
                 bool transposed = false) {
  ProgramBuilder builder;
  std::vector<Argument> arguments;
  arguments.reserve(inputs.size());
  for (const Shape& shape : inputs) arguments.emplace_back(builder.input(floats(shape)));
  arguments.resize(6);
  arguments.emplace_back(transposed);
  builder.call(op, arguments, floats(output));
  return summarise(builder.program())[0].macs;
}

TEST(Summary, CountsMacs) {
  EXPECT_EQ(macs_of("aten::convolution.out", {{2, 6, 9, 9}, {4, 3, 3, 3}}, {2, 4, 7, 7}), 2U * 4 * 7 * 7 * 3 * 3 * 3);
  EXPECT_EQ(macs_of("aten::convolution.out", {{1, 6, 5, 5}, {6, 4, 2, 2}}, {1, 4, 10, 10}, true),
            6U * 5 * 5 * 4 * 2 * 2);
  EXPECT_EQ(macs_of("cortex_m::quantized_depthwise_conv2d.out", {{1, 8, 5, 5}, {1, 3, 3, 8}}, {1, 8, 3, 3}),
            8U * 9 * 9);
  EXPECT_EQ(macs_of("aten::addmm.out", {{5}, {2, 3}, {3, 5}}, {2, 5}), 30U);
  EXPECT_EQ(macs_of("aten::bmm.out", {{4, 2, 3}, {4, 3, 5}}, {4, 2, 5}), 120U);
  EXPECT_EQ(macs_of("aten::add.out", {{4}, {4}}, {4}), 0U);
  EXPECT_EQ(macs_of("aten::convolution.out", {{1}, {1 << 30, 1 << 10}}, {1 << 30, 1, 1 << 10}), UINT64_MAX);
}

TEST(Summary, DescribesAnExportedModel) {
  const Program program = read_program(model_path("rescnn_int8/rescnn_int8.pte"));
  const MethodSummary method = summarise(program).at(0);
  EXPECT_EQ(port_text(method.inputs.at(0)), "float32 [1, 3, 16, 16] order [0, 2, 3, 1]");
  EXPECT_EQ(quantization_text(method.inputs[0].quantization), "scale 0.00780693861, zero point 0");
  EXPECT_EQ(quantization_text(method.outputs.at(0).quantization), "scale 0.00196617167, zero point -128");
  EXPECT_EQ(method.operators.at(1).name, "cortex_m::quantized_conv2d.out");
  EXPECT_EQ(method.operators[1].calls, 4U);
  EXPECT_EQ(method.macs, 256U * 8 * 27 + 256 * 8 * 72 + 64 * 8 * 8 + 16 * 16 * 72 + 16 * 10);
}

TEST(Summary, FollowsViewsAndCopiesToTheQuantisation) {
  ProgramBuilder builder;
  const TensorRef flat = builder.view(builder.input(floats({2, 3})), floats({3, 2}));
  const TensorRef turned = builder.call("aten::permute_copy.out", {flat, Ints{1, 0}}, floats({2, 3}));
  const TensorRef small = builder.call("cortex_m::quantize_per_tensor.out", {turned, 0.5, int64_t{3}},
                                       contiguous_type(DType::Int8, {2, 3}));
  const TensorRef real =
      builder.call("cortex_m::dequantize_per_tensor.out", {small, 0.25, int64_t{-1}}, floats({2, 3}));
  builder.output(builder.view(real, floats({6})));
  builder.output(builder.call("aten::exp.out", {real}, floats({2, 3})));
  const MethodSummary method = summarise(builder.program())[0];
  EXPECT_EQ(method.inputs[0].quantization, (Quantization{0.5, 3}));
  EXPECT_EQ(method.outputs[0].quantization, (Quantization{0.25, -1}));
  EXPECT_EQ(method.outputs[1].quantization, std::nullopt);
}

TEST(Summary, TakesQuantisationFromConstantMethods) {
  Program program = ethos_u_program({""});
  program.methods.push_back({.name = "input0_scale", .values = {0.125}, .outputs = {0}});
  program.methods.push_back({.name = "input0_zp", .values = {int64_t{-5}}, .outputs = {0}});
  const std::vector<MethodSummary> methods = summarise(program);
  EXPECT_EQ(methods[0].inputs[0].quantization, (Quantization{0.125, -5}));
  EXPECT_EQ(methods[0].outputs[0].quantization, std::nullopt);
  EXPECT_TRUE(methods[2].is_constant());
  EXPECT_EQ(port_text(methods[2].outputs[0]), "-5");
}

TEST(Dataflow, SplitsAnOperatorWithSeveralResults) {
  ProgramBuilder builder;
  const TensorRef x = builder.input(floats({4}));
  const std::vector<TensorRef> outs = {builder.planned(floats({})), builder.planned(floats({}))};
  builder.call_with_values("aten::max.dim_max", {x.id, outs[0].id, outs[1].id, builder.add(outs)});
  const CallSides call = trace_dataflow(builder.method()).calls.at(0);
  EXPECT_THAT(call.arguments, ElementsAre(x.id));
  EXPECT_THAT(call.results, ElementsAre(outs[0].id, outs[1].id));
}

TEST(Dataflow, TellsAViewIntoADelegateFromItsResults) {
  ProgramBuilder builder;
  const TensorRef view = builder.view(builder.input(floats({4})), floats({2, 2}));
  const ValueId first = builder.planned(floats({4})).id;
  const ValueId second = builder.planned(floats({4})).id;
  builder.method().delegates = {{"XnnpackBackend"}};
  builder.method().instructions = {DelegateCall{0, {view.id, first, second}}};
  const Dataflow flow = trace_dataflow(builder.method());
  EXPECT_THAT(flow.calls.at(0).results, ElementsAre(first, second));
  EXPECT_EQ(flow.origin(view.id), 0);
}

TEST(Tensors, HaveRoles) {
  ProgramBuilder builder;
  const TensorType type = floats({1});
  const TensorRef x = builder.input(type);
  const TensorRef state = builder.state(type);
  const TensorRef scratch = builder.planned(contiguous_type(DType::UInt8, {16}));
  builder.constant(array_of(type, std::vector<float>{1}));
  const TensorRef sum = builder.call("test::add.out", {x, state, scratch}, type);
  builder.call_with_values("aten::copy_", {state.id, sum.id, state.id});
  builder.output(builder.call("aten::exp.out", {builder.view(sum, floats({1, 1}))}, type));
  std::vector<std::string> roles;
  for (const TensorUse& use : list_tensors(builder.method(), trace_dataflow(builder.method()))) {
    roles.push_back(std::string(name_of(use.role)) + (use.used ? "" : " unused"));
  }
  EXPECT_THAT(roles, ElementsAre("input", "state", "scratch", "constant unused", "activation", "view", "output"));
}

}  // namespace
}  // namespace ptekit::testing
