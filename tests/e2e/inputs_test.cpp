// What a user gives is used as meant, or refused, or the report says how it was taken.
#include "e2e/npu_models.h"
#include "support/program_builder.h"

namespace ptekit::testing {
namespace {

class GivenInputs : public NpuModels {
 protected:
  std::string passing_through(const TensorType& type) {
    ProgramBuilder builder;
    builder.output(builder.input(type));
    const Path file = folder_.path() / "through.pte";
    write_file(file, encode_program(builder.program()));
    return file;
  }
};

TEST_F(GivenInputs, TheReportSaysHowRawBytesWereRead) {
  const Words files = {"--target", "host", "--input", tensor_};
  const std::string image = passing_through({DType::Int8, {1, 2, 4, 4}, channels_last_order()});
  const std::string said = "tensor.bin: read as int8 [1, 2, 4, 4] in channels-last order";
  EXPECT_THAT(call_ptekit(Words{"run", image} + files).output, HasSubstr(said));
  EXPECT_THAT(call_ptekit(Words{"generate", image, "--output", folder_.path() / "library"} + files).output,
              HasSubstr(said));
  EXPECT_EQ(report_of(Words{"run", image} + files)["raw_files"][0]["dim_order"], Json({0, 2, 3, 1}));
  const std::string vector = passing_through(contiguous_type(DType::Float32, {8}));
  EXPECT_THAT(call_ptekit({"run", vector, "--target", "host", "--expect", tensor_}).output,
              HasSubstr("tensor.bin: read as float32 [8] in C order"));
}

TEST_F(GivenInputs, NoDelegateKeepsAModelOnTheCoreOrIsRefused) {
  const Words flag = Words{"--no_delegate"} + in_shared_root();
  EXPECT_EQ(
      report_of(Words{"run", small_model(), "--target=ethos-u55-128", "--memory_mode=Sram_Only"} + flag)["target"],
      "cortex-m55");
  for (const char* target : {"--target=", "--target=host", "--target=ethos-u55-128"}) {
    EXPECT_THAT(error_of(Words{"run", model(kEthosU55x128, "Shared_Sram"), target} + flag, 2),
                HasSubstr("--no-delegate cannot apply"));
  }
  for (const char* target : {"--target=vgf", "--target=TOSA-1.0+INT"}) {
    EXPECT_THAT(error_of(Words{"run", "--model_name=qadd", target} + flag, 2), HasSubstr("--no-delegate cannot apply"));
  }
}

TEST_F(GivenInputs, RunningOutOfMemoryIsSaidPlainly) {
  const std::string large = passing_through(contiguous_type(DType::Int8, {200 << 20}));
  const ProcessResult result = run_process(
      {"sh", "-c", "ulimit -v 300000 && exec \"$@\"", "sh", ptekit_program(), "run", large, "--target", "host"});
  EXPECT_EQ(result.exit_code, 4);
  EXPECT_THAT(result.errors, HasSubstr("ran out of memory"));
}

}  // namespace
}  // namespace ptekit::testing
