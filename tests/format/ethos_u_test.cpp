#include <gmock/gmock.h>

#include "format/npu_commands.h"
#include "format/vela_blob.h"
#include "support/errors.h"
#include "support/sample_programs.h"

namespace ptekit::testing {
namespace {

Bytes u55_payload() { return cop1_payload(kEthosU55x128, sample_npu_commands()); }

TEST(VelaBlob, ReadsItsBlocks) {
  const Bytes bytes = vela_blob(sample_vela_blocks(u55_payload()));
  const VelaBlob blob = read_vela_blob(bytes);
  EXPECT_EQ(blob.blocks.size(), 7U);
  EXPECT_EQ(blob.payload->size(), u55_payload().size());
  EXPECT_EQ(blob.weights->size(), 48U);
  EXPECT_EQ(blob.scratch_bytes, 4096U);
  EXPECT_THAT(blob.inputs.at(0).shape, ::testing::ElementsAre(1, 1, 1, 4, 8, 16));
  EXPECT_EQ(blob.outputs.at(0).offset, 512);
}

TEST(VelaBlob, ReadsTheFormBeforeRelease1) {
  Bytes inputs;
  append(inputs, bytes_of(std::vector<int32_t>{1, 1, 2, 3, 4, 2, 64, 1}));
  const Bytes bytes = vela_blob({{"cmd_data", u55_payload()}, {"scratch_data", Bytes(100)}, {"inputs", inputs}});
  const VelaBlob blob = read_vela_blob(bytes);
  EXPECT_EQ(blob.scratch_bytes, 100U);
  EXPECT_THAT(blob.inputs.at(0).shape, ::testing::ElementsAre(1, 2, 3, 4));
  EXPECT_EQ(blob.inputs[0].offset, 64);
}

TEST(VelaBlob, FindsExternalBlocksInTheNamedData) {
  const Bytes bytes = vela_blob({{"cmd_data", Bytes(64, 'a'), true}});
  EXPECT_FALSE(read_vela_blob(bytes).payload);
  const std::string key(64, 'a');
  const Bytes payload = u55_payload();
  EXPECT_EQ(read_vela_blob(bytes, {{key, payload}}).payload.value().data(), payload.data());
}

TEST(VelaBlob, RefusesEveryTruncation) {
  const Bytes bytes = vela_blob(sample_vela_blocks(u55_payload()));
  for (size_t size = 0; size < bytes.size(); ++size) {
    ASSERT_TRUE(fails_with(ExitCode::BadInput, "", [&] { read_vela_blob(ByteSpan(bytes).first(size)); })) << size;
  }
  EXPECT_TRUE(fails_with(ExitCode::BadInput, "no block 'cmd_data'", [] { read_vela_blob(vela_blob({})); }));
}

TEST(VelaSettings, TheLastFlagWinsInEitherSpelling) {
  const Program program =
      ethos_u_program({"--memory-mode=Sram_Only --system-config  Mine --memory-mode Shared_Sram "
                       "--accelerator-config=ethos-u55-64"});
  const VelaSettings settings = read_vela_settings(program.methods[0].delegates[0]);
  EXPECT_EQ(settings.target, "ethos-u55-64");
  EXPECT_EQ(settings.system_config, "Mine");
  EXPECT_EQ(settings.memory_mode, "Shared_Sram");
}

TEST(NpuPayload, ReadsBothFormats) {
  const Bytes first = cop1_payload(kEthosU55x128, std::vector<uint32_t>(70'000));
  EXPECT_EQ(read_npu_payload(first).npu_name(), "ethos-u55-128");
  EXPECT_EQ(read_npu_payload(first).architecture(), "1.0.6");
  EXPECT_EQ(read_npu_payload(first).commands.size(), 280'000U);

  const Bytes second = cop2_payload(kEthosU85x256, sample_npu_commands(), 1000);
  EXPECT_EQ(read_npu_payload(second).npu_name(), "ethos-u85-256");
  EXPECT_EQ(read_npu_payload(second).fast_scratch_bytes, 1000U);
  EXPECT_EQ(elements_of<uint32_t>(read_npu_payload(second).commands), sample_npu_commands());
}

TEST(NpuPayload, RefusesAnUnknownNpu) {
  EXPECT_TRUE(fails_with(ExitCode::BadInput, "unknown NPU", [] { read_npu_payload(cop1_payload(0x30000007, {})); }));
}

TEST(NpuCommands, AreOneOrTwoWordsLong) {
  const std::vector<uint32_t> words = sample_npu_commands();
  const std::vector<NpuCommand> commands = decode_npu_commands(bytes_of(words));
  ASSERT_EQ(commands.size(), 7U);
  EXPECT_EQ(commands[4].word, 0x100U);
  EXPECT_EQ(commands[5].offset, 24U);
  EXPECT_EQ(npu_operation_mode(commands[5]), "add");
  EXPECT_TRUE(
      fails_with(ExitCode::BadInput, "an NPU command", [&] { decode_npu_commands(bytes_of(words).first(20)); }));
}

TEST(NpuCommands, AreNamedByProduct) {
  EXPECT_EQ(npu_command_name(NpuProduct::U55, 0x4025), "SET_OPA_SCALE");
  EXPECT_EQ(npu_command_name(NpuProduct::U85, 0x4025), "SET_IFM_SCALE");
  EXPECT_EQ(npu_command_name(NpuProduct::U65, 0x0123), "SET_PARALLEL_MODE");
  EXPECT_EQ(npu_command_name(NpuProduct::U55, 0x0123), "");
  EXPECT_EQ(npu_command_name(NpuProduct::U55, 0x018f), "SET_IFM2_REGION");
}

}  // namespace
}  // namespace ptekit::testing
