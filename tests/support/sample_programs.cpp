#include "support/sample_programs.h"

#include "support/program_builder.h"

namespace ptekit::testing {
namespace {

Bytes words_as_bytes(const std::vector<uint32_t>& words) {
  const ByteSpan bytes = bytes_of(words);
  return {bytes.begin(), bytes.end()};
}

}  // namespace

ByteSpan keep_in(Program& program, Bytes bytes) {
  const auto owner = std::make_shared<const Bytes>(std::move(bytes));
  program.storage.push_back(owner);
  return *owner;
}

Program program_of_every_kind() {
  Program program;
  const TensorType image{DType::Int8, {1, 2, 3, 4}, channels_last_order()};
  const TensorType pair = contiguous_type(DType::Int16, {2});
  Method& method = program.methods.emplace_back();
  method.name = "forward";
  method.values = {Tensor{.type = image, .dynamism = Dynamism::Bounded, .allocation = Allocation{1, 0}},
                   Tensor{.type = pair, .data = keep_in(program, {1, 0, 2, 0}), .name = "weight"},
                   Tensor{.type = pair, .allocation = Allocation{1, 32}, .data = keep_in(program, {3, 0, 4, 0})},
                   Tensor{.type = image, .allocation = Allocation{2, uint64_t{1} << 33}},
                   None(),
                   int64_t{-7},
                   true,
                   0.5,
                   std::string("mean"),
                   IntList{{5, 5}},
                   std::vector<double>{1, 2.5},
                   std::vector<bool>{true, false},
                   TensorList{{0, kNoValue, 4}},
                   Tensor{.type = image, .allocation = Allocation{1, 48}}};
  method.inputs = {0};
  method.outputs = {13};
  method.planned_bytes = {0, 80, int64_t{1} << 34};
  method.operators = {{"test::everything", "out"}};
  method.delegates = {{"TestBackend", keep_in(program, {9, 8, 7}), {{"level", keep_in(program, {2, 0, 0, 0})}}}};
  method.instructions = {KernelCall{0, {0, 1, 2, 4, 5, 6, 7, 8, 9, 10, 11, 12, 3, 3}}, JumpIfFalse{6, 3},
                         DelegateCall{0, {3, 13}}, Move{3, 13}, Free{3}};
  program.named_data = {{"table", keep_in(program, {5, 5, 5, 5, 5})}};
  return program;
}

Program long_program(int64_t count) {
  const TensorType type = contiguous_type(DType::Float32, {4});
  ProgramBuilder builder;
  TensorRef sum = builder.input(type);
  for (int64_t i = 0; i < count; ++i) {
    const TensorRef term = builder.constant(array_of(type, std::vector<float>(4, static_cast<float>(i))));
    sum = builder.call("aten::add.out", {sum, term, int64_t{1}}, type);
  }
  builder.output(sum);
  return builder.program();
}

std::vector<uint32_t> sample_npu_commands() {
  return {0x0003'0112, 0x0007'0111, 0x000f'0113, 0xff80'0118, 0x0000'4010, 0x100, 0x0001'0006, 0xffff'0000};
}

Bytes cop1_payload(uint32_t config_word, const std::vector<uint32_t>& commands) {
  const auto count = static_cast<uint32_t>(commands.size());
  const uint32_t announcement = 2 | (count >> 16) << 8 | count << 16;
  Bytes payload = words_as_bytes({0x31504f43, 0x00100001, config_word, 0x10060000, 5, 5, 5, announcement});
  append(payload, bytes_of(commands));
  return payload;
}

Bytes cop2_payload(uint32_t config_word, const std::vector<uint32_t>& commands, uint64_t fast_scratch_bytes) {
  const auto size = static_cast<uint32_t>(commands.size() * 4);
  Bytes payload =
      words_as_bytes({0x32504f43, 1, 48 + size, 0, 1, 40 + size, 36, 0x4d554556, 1, 20, config_word, 0x20007000, 1});
  append_value(payload, fast_scratch_bytes);
  append_value(payload, UINT32_MAX);
  append(payload, bytes_of(commands));
  return payload;
}

Bytes vela_blob(const std::vector<BlockToWrite>& blocks) {
  Bytes blob;
  const auto add = [&](const BlockToWrite& block) {
    std::string name = block.name;
    name.resize(16);
    append(blob, bytes_of(name));
    append(blob, words_as_bytes({static_cast<uint32_t>(block.data.size()), block.external ? 1U : 0U, 0, 0}));
    append(blob, block.data);
    blob.resize(round_up(blob.size(), 16));
  };
  add({"vela_bin_stream"});
  for (const BlockToWrite& block : blocks) add(block);
  add({"vela_end_stream"});
  return blob;
}

std::vector<BlockToWrite> sample_vela_blocks(const Bytes& payload) {
  return {{"cmd_data", payload},
          {"weight_data", Bytes(48, 1)},
          {"scratch_size", words_as_bytes({4096})},
          {"inputs", words_as_bytes({1, 1, 1, 1, 4, 8, 16, 1, 0, 1})},
          {"outputs", words_as_bytes({1, 1, 1, 1, 4, 8, 16, 1, 512, 1})}};
}

Program ethos_u_program(const std::vector<std::string>& compile_flags) {
  const TensorType type = contiguous_type(DType::Int8, {1, 4, 8, 16});
  ProgramBuilder builder;
  TensorRef last = builder.input(type);
  for (int32_t index = 0; index < std::ssize(compile_flags); ++index) {
    const TensorRef result = builder.planned(type);
    builder.method().instructions.emplace_back(DelegateCall{index, {last.id, result.id}});
    last = result;
  }
  builder.output(last);
  Program program = builder.program();
  for (const std::string& flags : compile_flags) {
    const Bytes blob = vela_blob(sample_vela_blocks(cop1_payload(kEthosU55x128, sample_npu_commands())));
    program.methods[0].delegates.push_back(
        {"EthosUBackend", keep_in(program, blob), {{"compile_flags", keep_in(program, {flags.begin(), flags.end()})}}});
  }
  return program;
}

}  // namespace ptekit::testing
