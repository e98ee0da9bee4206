#include "analyse/delegates.h"

#include <gmock/gmock.h>

#include "analyse/npu_listing.h"
#include "support/sample_programs.h"

namespace ptekit::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

std::vector<std::string> warnings_about(const Program& program) {
  return delegate_warnings(describe_delegates(program));
}

TEST(Delegates, ShowSpecsAsTextOrHex) {
  Program program = program_of_every_kind();
  std::vector<CompileSpec>& specs = program.methods[0].delegates[0].compile_specs;
  specs.insert(specs.end(), {{"json", bytes_of("{\n}")}, {"ten", bytes_of("\n")}, {"escape", bytes_of("\x1b[0m")}});
  std::vector<std::string> values;
  const std::vector<DelegateSummary> delegates = describe_delegates(program);
  for (const SpecText& spec : delegates[0].specs) values.push_back(spec.value);
  EXPECT_THAT(values, ::testing::ElementsAre("02000000", "{\n}", "0a", "1b5b306d"));
}

TEST(Delegates, ThatAgreeGiveNoWarning) {
  const std::string flags = "--accelerator-config=ethos-u55-128 --system-config=Ethos_U55_High_End_Embedded";
  EXPECT_THAT(warnings_about(ethos_u_program({flags, flags})), ::testing::IsEmpty());
}

TEST(Delegates, ThatDisagreeAreNamed) {
  Program program = ethos_u_program({"--memory-mode=A", "--memory-mode=B", "--memory-mode=A"});
  program.methods[0].delegates[0].compile_specs.push_back({"extra", bytes_of("1")});
  EXPECT_THAT(
      warnings_about(program),
      ::testing::ElementsAre(
          HasSubstr("on compile_flags: '--memory-mode=A' in forward/0, forward/2; '--memory-mode=B' in forward/1"),
          HasSubstr("on extra: '1' in forward/0; absent from 2")));
}

TEST(Delegates, TheCommandStreamDecidesTheTarget) {
  const Program program =
      ethos_u_program({"--accelerator-config=ethos-u65-256 --system-config=Ethos_U85_SYS_DRAM_Mid"});
  EXPECT_EQ(describe_delegates(program)[0].ethos_u->settings.target, "ethos-u55-128");
  EXPECT_THAT(warnings_about(program), Contains(HasSubstr("name ethos-u65-256, but it is compiled for ethos-u55-128")));
  EXPECT_THAT(warnings_about(program), Contains(HasSubstr("describes another NPU")));
}

TEST(Delegates, ADamagedBlobLeavesTheSpecsReadable) {
  Program program = ethos_u_program({"--memory-mode=Sram_Only"});
  ByteSpan& blob = program.methods[0].delegates[0].blob;
  blob = blob.first(70);
  EXPECT_EQ(describe_delegates(program)[0].ethos_u->settings.memory_mode, "Sram_Only");
  EXPECT_THAT(warnings_about(program), Contains(HasSubstr("the block 'cmd_data' needs")));
}

TEST(NpuListing, DescribesAnOperationByTheRegisters) {
  const Bytes payload = cop1_payload(kEthosU55x128, sample_npu_commands());
  const std::vector<NpuLine> lines = list_npu_commands(read_npu_payload(payload));
  EXPECT_EQ(lines.at(3).name + " " + lines[3].operands, "SET_OFM_ZERO_POINT -128");
  EXPECT_EQ(lines.at(5).name + " " + lines[5].operands, "OP_ELEMENTWISE add, output 4x8x16");
}

}  // namespace
}  // namespace ptekit::testing
