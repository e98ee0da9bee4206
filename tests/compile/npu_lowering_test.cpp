#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "backend/ethosu/delegate.h"
#include "sim/host.h"
#include "support/errors.h"
#include "support/npu_programs.h"

namespace ptekit::testing {
namespace {

const TensorType kNpuRow = contiguous_type(DType::Int8, {32});

Array counting_array(const TensorType& type, uint8_t first = 0) {
  Array array{type, Bytes(type.bytes())};
  std::iota(array.data.begin(), array.data.end(), first);
  return array;
}

std::vector<Array> run_beside_npu(const Program& program, const std::vector<Array>& inputs) {
  return run_on_host(compile(program, {}), {{.inputs = inputs}})[0].outputs;
}

VelaTensor row_at(int32_t offset) { return {{1, 1, 1, 1, 1, 32}, 1, offset, 1}; }

TEST(NpuLowering, ADelegateAloneNeedsNoCopyAndNoArena) {
  const CompiledModel model = compile(npu_chain({{}}), {});
  EXPECT_EQ(model.entries[0].steps.size(), 1);
  EXPECT_THAT(model.region_bytes, ::testing::ElementsAre(0, 0, 64, 0, 0, 0));
  const device::DelegateParams job = npu_jobs_of(model).at(0);
  EXPECT_EQ(job.commands.offset() % 16, 0);
  EXPECT_EQ(job.regions[PTEKIT_JOB_WEIGHTS].offset() % 16, 0);
}

TEST(NpuLowering, KernelsWriteAndReadTheScratchDirectly) {
  NpuProgramBuilder builder;
  const TensorRef before = builder.call("aten::bitwise_not.out", {builder.input(kNpuRow)}, kNpuRow);
  builder.output(builder.call("aten::bitwise_not.out", {builder.call_npu({}, {before}, {kNpuRow})[0]}, kNpuRow));
  const std::vector<StepSummary> steps = compile(builder.finished(), {}).entries[0].steps;
  EXPECT_EQ(std::ranges::count(steps, "EthosUBackend/0", &StepSummary::op), 1);
  EXPECT_EQ(run_beside_npu(builder.finished(), {counting_array(kNpuRow)})[0].data, counting_array(kNpuRow).data);
}

TEST(NpuLowering, Int8PortsDropTheExportersQuantising) {
  const TensorType floats = contiguous_type(DType::Float32, {32});
  NpuProgramBuilder builder;
  const auto arguments = [](TensorRef x) {
    return std::vector<Argument>{x, 0.5, int64_t{3}, int64_t{-128}, int64_t{127}, int64_t{1}};
  };
  const TensorRef x =
      builder.call("quantized_decomposed::quantize_per_tensor.out", arguments(builder.input(floats)), kNpuRow);
  std::vector<Argument> last = arguments(builder.call_npu({}, {x}, {kNpuRow})[0]);
  last.emplace_back(None{});
  builder.output(builder.call("quantized_decomposed::dequantize_per_tensor.out", last, floats));
  const CompiledModel model = compile(builder.finished(), {.int8_io = true});
  EXPECT_EQ(model.entries[0].steps.size(), 1);
  EXPECT_EQ(model.entries[0].inputs[0].quantization, (Quantization{0.5, 3}));
  EXPECT_EQ(model.entries[0].outputs[0].quantization, (Quantization{0.5, 3}));
}

// Each job overwrites all of its slots, so a tensor that is wrongly left in one is lost.
TEST(NpuLowering, RandomGraphsKeepEveryTensor) {
  constexpr int32_t kSlots = 4;
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    NpuProgramBuilder builder;
    const std::vector<Array> inputs = {counting_array(kNpuRow, 1), counting_array(kNpuRow, 100)};
    std::vector<std::pair<TensorRef, Bytes>> values = {{builder.input(kNpuRow), inputs[0].data},
                                                       {builder.input(kNpuRow), inputs[1].data}};
    const auto recent = [&] { return values[values.size() - 1 - random() % std::min<size_t>(values.size(), 4)]; };
    std::array<int32_t, kSlots> slots = {0, 32, 64, 96};
    for (int step = 0; step < 6; ++step) {
      auto [first, second] = std::pair(recent(), recent());
      if (step > 0 && random() % 3 == 0) {
        std::ranges::transform(first.second, second.second, first.second.begin(), std::plus());
        values.emplace_back(builder.call("aten::add.out", {first.first, second.first, int64_t{1}}, kNpuRow),
                            first.second);
        continue;
      }
      CopyingDelegate delegate{.weights = Bytes(32 * kSlots, 0x77), .scratch_bytes = 32 * (kSlots + 2), .copies = {}};
      std::ranges::shuffle(slots, random);
      delegate.inputs = {row_at(slots[0]), row_at(slots[1])};
      for (const uint32_t i : {0, 1}) delegate.copies.push_back({1, uint32_t(slots[i]), 1, 32 * (kSlots + i)});
      delegate.copies.push_back({0, 0, 1, 0, 32 * kSlots});
      std::ranges::shuffle(slots, random);
      delegate.outputs = {row_at(slots[0]), row_at(slots[1])};
      for (const uint32_t i : {0, 1}) delegate.copies.push_back({1, 32 * (kSlots + i), 1, uint32_t(slots[1 - i])});
      const std::vector<TensorRef> swapped =
          builder.call_npu(delegate, {first.first, second.first}, {kNpuRow, kNpuRow});
      values.insert(values.end(), {{swapped[0], second.second}, {swapped[1], first.second}});
    }
    const std::vector wanted = {values.back(), recent(), values[random() % values.size()]};
    for (const auto& [tensor, bytes] : wanted) builder.output(tensor);
    const std::vector<Array> outputs = run_beside_npu(builder.finished(), inputs);
    for (size_t i = 0; i < wanted.size(); ++i) ASSERT_EQ(outputs[i].data, wanted[i].second) << "seed " << seed;
  }
}

Bytes output_of_one_delegate(const CopyingDelegate& delegate, const TensorType& input, const TensorType& output) {
  NpuProgramBuilder builder;
  builder.output(builder.call_npu(delegate, {builder.input(input)}, {output})[0]);
  return run_beside_npu(builder.finished(), {counting_array(input, 0x78)})[0].data;
}

TEST(NpuLowering, DropsThePaddingOfRows) {
  const CopyingDelegate delegate{.outputs = {{{1, 1, 1, 1, 2, 16}, 1, 32, 1}}};
  EXPECT_EQ(output_of_one_delegate(delegate, kNpuRow, contiguous_type(DType::Int8, {2, 3})),
            (Bytes{0x78, 0x79, 0x7a, 0x88, 0x89, 0x8a}));
}

TEST(NpuLowering, WidensPackedInt4) {
  const CopyingDelegate delegate{.outputs = {{{1, 1, 1, 1, 1, 2}, 1, 32, 1}}};
  EXPECT_EQ(output_of_one_delegate(delegate, kNpuRow, contiguous_type(DType::Int8, {4})), (Bytes{0xf8, 7, 0xf9, 7}));
}

TEST(NpuLowering, AnOldBlobTakesImagesWithTheirChannelsLast) {
  const CopyingDelegate delegate{.inputs = {{{1, 1, 3, 2}, 1, 0, 1}}, .outputs = {{{1, 1, 1, 6}, 1, 32, 1}}};
  EXPECT_EQ(
      output_of_one_delegate(delegate, contiguous_type(DType::Int8, {1, 2, 1, 3}), contiguous_type(DType::Int8, {6})),
      (Bytes{0x78, 0x7b, 0x79, 0x7c, 0x7a, 0x7d}));
}

TEST(NpuLowering, FindsBlocksInNamedData) {
  Program program = npu_chain({{.copies = {{.from_region = 0, .to = 32}}}});
  Delegate& delegate = program.methods[0].delegates[0];
  std::vector<BlockToWrite> blocks;
  for (const VelaBlock& block : read_vela_blob(delegate.blob).blocks) {
    if (!block.name.starts_with("vela_")) blocks.push_back({block.name, {block.data->begin(), block.data->end()}});
  }
  blocks[1] = {"weight_data", {'k'}, true};
  delegate.blob = keep_in(program, vela_blob(blocks));
  EXPECT_TRUE(fails_with(ExitCode::BadInput, "--data", [&] { compile(program, {}); }));
  program.named_data.push_back({"k", keep_in(program, Bytes(32, 5))});
  EXPECT_EQ(run_beside_npu(program, {counting_array(kNpuRow)})[0].data, Bytes(32, 5));
}

TEST(NpuLowering, ConstantMethodsGiveInt8PortsTheirQuantisation) {
  Program program = npu_chain({{}});
  program.methods.push_back({.name = "output0_scale", .values = {0.25}, .outputs = {0}});
  program.methods.push_back({.name = "output0_zp", .values = {int64_t{-3}}, .outputs = {0}});
  const CompiledEntry entry = compile(program, {}).entries[0];
  EXPECT_FALSE(entry.inputs[0].quantization);
  EXPECT_EQ(entry.outputs[0].quantization.value().scale, 0.25);
  EXPECT_EQ(entry.outputs[0].quantization.value().zero_point, -3);
}

TEST(NpuLowering, RefusesBlobsThatDisagreeWithTheirCall) {
  const auto refuses = [](ExitCode code, std::string_view words, const CopyingDelegate& delegate) {
    return fails_with(code, words, [&] { compile(npu_chain({delegate}), {}); });
  };
  EXPECT_TRUE(refuses(ExitCode::BadInput, "outside the scratch of 64", {.outputs = {row_at(48)}}));
  EXPECT_TRUE(refuses(ExitCode::BadInput, "outside the scratch", {.inputs = {row_at(-16)}}));
  EXPECT_TRUE(refuses(ExitCode::BadInput, "lists 0 inputs", {.inputs = {}}));
  EXPECT_TRUE(refuses(ExitCode::BadInput, "of 2-byte elements", {.inputs = {{{1, 1, 1, 1, 1, 16}, 2, 0, 1}}}));
  EXPECT_TRUE(refuses(ExitCode::BadInput, "the NPU gives", {.outputs = {{{1, 1, 1, 0, 1, 7}, 1, 0, 1}}}));
  EXPECT_TRUE(refuses(ExitCode::Unsupported, "--separate-io-regions", {.inputs = {{{1, 1, 1, 1, 1, 32}, 1, 0, 3}}}));
}

}  // namespace
}  // namespace ptekit::testing
