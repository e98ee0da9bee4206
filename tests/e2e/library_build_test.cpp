// Generated libraries in firmware that is built without ptekit's help.
#include "e2e/user_firmware.h"
#include "firmware/stack.h"
#include "support/npu_programs.h"
#include "support/pte_writer.h"

namespace ptekit::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::Not;

struct UserFlags {
  std::string compiler;
  std::string target;
  Words flags;
};

void PrintTo(const UserFlags& build, std::ostream* out) {
  *out << join(Words{build.compiler, build.target} + build.flags, " ");
}

class FloatLibrary : public UserFirmware {
 protected:
  // A fused multiply-add changes the last bits of exp(), and Helium would flush the subnormal results of the product.
  Words sensitive_float_model() const {
    const TensorType type = contiguous_type(DType::Float32, {64});
    ProgramBuilder builder;
    const TensorRef powers = builder.call("aten::exp.out", {builder.input(type)}, type);
    builder.output(powers);
    builder.output(builder.call("aten::neg.out", {powers}, type));
    std::vector<float> input(type.elements());
    for (size_t i = 0; i < input.size(); ++i) input[i] = 1.7F * static_cast<float>(i) - 100;
    write_file(path("floats.pte"), encode_program(builder.program()));
    write_file(path("floats.bin"), bytes_of(input));
    return {path("floats.pte"), "--input", path("floats.bin")};
  }
};

class AnyUserFlags : public FloatLibrary, public ::testing::WithParamInterface<UserFlags> {};

constexpr const char* kTwoSelfTests = R"(#include "console.h"
#include "floats/floats.h"
#include "kws/kws.h"
static uint8_t arena[KWS_ARENA_SIZE > FLOATS_ARENA_SIZE ? KWS_ARENA_SIZE : FLOATS_ARENA_SIZE] KWS_ARENA_ATTRIBUTES;
int main(void) {
  ptekit_model kws, floats;
  if (kws_init(&kws, arena, NULL) || floats_init(&floats, arena, NULL)) return 1;
  console_print(ptekit_status_text(kws_self_test(&kws)));
  console_print(ptekit_status_text(floats_self_test(&floats)));
  return 0;
}
)";

TEST_P(AnyUserFlags, GiveTheSameBitsAndNeedNoRuntimeLibrary) {
  const auto& [name, target, flags] = GetParam();
  const Words exactly = {"--atol=0", "--rtol=0"};
  generate("kws", target, checked_ds_cnn() + exactly);
  generate("floats", target, sensitive_float_model() + exactly);
  const ProcessResult linked = link(compiler(name, target) + flags, target, {"kws", "floats"}, kTwoSelfTests);
  ASSERT_TRUE(linked.succeeded()) << linked.errors;
  EXPECT_EQ(run_checking_alignment(target), "okok");
  if (name == "gcc" || flags[0] != "-O0") {
    // FreeRTOS's ports save this much of a task that is interrupted, with and without the FPU.
    const uint32_t saved = target == "cortex-m0plus" ? 68 : 216;
    EXPECT_LE(stack_bound(elf(), {"ptekit_run"}) + saved,
              std::max(stated("kws", "KWS_STACK_SIZE"), stated("floats", "FLOATS_STACK_SIZE")));
    EXPECT_LE(stack_bound(elf(), {"kws_self_test"}) + saved,
              std::max(stated("kws", "KWS_SELF_TEST_STACK_SIZE"), stated("floats", "FLOATS_SELF_TEST_STACK_SIZE")));
  }
  for (const ElfSymbol& symbol : elf().symbols) {
    EXPECT_THAT(symbol.name, Not(ContainsRegex("[uU]nwind|personality|__cxa|malloc|sbrk|^_Z(nw|TI)")));
  }
}

INSTANTIATE_TEST_SUITE_P(
    Generate, AnyUserFlags,
    ::testing::Values(UserFlags{"gcc", "cortex-m55", {"-O0"}}, UserFlags{"gcc", "cortex-m0plus", {"-Os"}},
                      UserFlags{"gcc", "cortex-m4", {"-O3"}}, UserFlags{"clang", "cortex-m55", {"-O2"}},
                      UserFlags{"clang", "cortex-m4", {"-Og"}}, UserFlags{"clang", "cortex-m0plus", {"-O0"}}));

// Their assembly is short of registers. The scalar product is one that clang would vectorise if it had Helium.
TEST_F(UserFirmware, KernelsForHeliumCompileAtEveryLevelAndAreNotVectorised) {
  const Words operators = report_of({"operators"}).at("supported");
  generate("all", "cortex-m55", {small_model(), "--select-ops", join(operators, ",")});
  const auto kernels = [&](std::string_view prefix) {
    Words found = sources_of("all");
    std::erase_if(found, [&](const Path& source) { return !source.filename().string().starts_with(prefix); });
    return found;
  };
  const Words sources = kernels("helium_");
  EXPECT_GE(sources.size(), 20U);
  compile(compiler("gcc", "cortex-m55") + Words{"-O3", "-fno-omit-frame-pointer"}, sources, "objects");
  compile(compiler("clang", "cortex-m55") + Words{"-O0"}, sources, "objects");
  compile(compiler("clang", "cortex-m55") + Words{"-Os", "-Rpass=vectorize"}, sources, "objects");
  compile(compiler("clang", "cortex-m55") + Words{"-O2", "-Rpass=vectorize"}, kernels("scalar_tiled_matmul"),
          "objects");
}

TEST_F(FloatLibrary, WhatCannotBeRightDoesNotCompile) {
  generate("kws", "cortex-m55", {checked_ds_cnn()[0]});
  const auto errors = [&](const std::string& name, const std::string& target, const Words& flags) {
    const ProcessResult result = call(compiler(name, target) + flags + Words{"-E", sources_of("kws").back()});
    EXPECT_FALSE(result.succeeded());
    return result.errors;
  };
  for (const char* name : {"gcc", "clang"}) {
    EXPECT_THAT(errors(name, "cortex-m4", {}), ContainsRegex("this library needs .*Helium"));
    EXPECT_THAT(errors(name, "cortex-m55", {"-ffast-math"}), HasSubstr("-fno-fast-math"));
    EXPECT_THAT(errors(name, "cortex-m55", {"-std=c++14"}), HasSubstr("-std=c++17"));
  }
  generate("floats", "cortex-m55", sensitive_float_model());
  for (const char* part : {"-funsafe-math-optimizations", "-freciprocal-math", "-fno-signed-zeros", "-fno-honor-nans",
                           "-fno-honor-infinities", "-ffinite-math-only"}) {
    const ProcessResult result =
        call(compiler("clang", "cortex-m55") + Words{"-O2", "-w", part, "-c", sources_of("floats").back()});
    EXPECT_THAT(result.errors, HasSubstr("use -fno-fast-math, or Arm Compiler's -ffp-mode=full")) << part;
  }
}

constexpr const char* kCpuAndNpuModels = R"(#include "console.h"
#include "cpu/cpu.h"
#include "first/first.h"
#include "second/second.h"
static uint8_t arena[CPU_ARENA_SIZE + FIRST_ARENA_SIZE] CPU_ARENA_ATTRIBUTES;
static uint8_t scratch[FIRST_NPU_SCRATCH_SIZE] FIRST_NPU_SCRATCH_ATTRIBUTES;
int main(void) {
  ptekit_model cpu, first, second;
  if (cpu_init(&cpu, arena, NULL) || cpu_self_test(&cpu)) return 1;
  if (first_init(&first, arena, NULL, NULL, scratch, NULL) || second_init(&second, arena, NULL, NULL, scratch, NULL)) return 1;
  console_print(ptekit_status_text(second_self_test(&second)));
  return 0;
}
)";

// The library without an NPU comes first, so it is its runtime that the linker keeps.
TEST_F(UserFirmware, ModelsShareTheirCodeWithNoLinkerFlag) {
  write_file(path("npu.pte"), encode_program(npu_chain({{}})));
  generate("cpu", "cortex-m55", {small_model(), "--self-test"});
  generate("first", "ethos-u55-128", {path("npu.pte")});
  generate("second", "ethos-u55-128", {path("npu.pte"), "--self-test"});
  const auto code_bytes = [&](const Words& libraries) {
    const ProcessResult linked =
        link(compiler("gcc", "cortex-m55") + Words{"-O2"}, "cortex-m55", libraries, kCpuAndNpuModels);
    EXPECT_TRUE(linked.succeeded()) << linked.errors;
    return elf().find_section(".text")->size + elf().find_section(".rodata")->size;
  };
  const uint32_t without_twin = code_bytes({"cpu", "first", "second"});
  EXPECT_EQ(run(), "no NPU was given, or none answers");

  constexpr uint32_t kTableAndEntry =
      400;  // and the functions of the header, with padding; any kernel or the runtime would be more
  const Json twin = generate("twin", "cortex-m55", {small_model(), "--self-test"});
  EXPECT_LT(
      code_bytes({"cpu", "twin", "first", "second"}) - without_twin,
      twin.at("flash").at("model").get<uint32_t>() + twin.at("self_test").at("bytes").get<uint32_t>() + kTableAndEntry);
}

TEST_F(UserFirmware, LibrariesOfTwoTargetsDoNotLink) {
  generate("first", "cortex-m4", {small_model()});
  generate("second", "cortex-m0plus", {small_model()});
  const ProcessResult linked =
      link(compiler("gcc", "cortex-m4"), "cortex-m4", {"first", "second"}, "int main(void) { return 0; }\n");
  EXPECT_THAT(linked.errors,
              ContainsRegex("multiple definition of .ptekit_libraries_must_be_of_one_version_and_target"));
}

constexpr const char* kOneSelfTest = R"(#include "console.h"
#include "kws/kws.h"
static uint8_t arena[KWS_ARENA_SIZE] KWS_ARENA_ATTRIBUTES;
int main(void) {
  ptekit_model model;
  if (kws_init(&model, arena, NULL)) return 1;
  console_print(ptekit_status_text(kws_self_test(&model)));
  ((volatile uint8_t*)(uintptr_t)kws_image)[KWS_IMAGE_SIZE / 2] ^= 1;
  console_print("; ");
  console_print(ptekit_status_text(kws_self_test(&model)));
  return 0;
}
)";

TEST_F(UserFirmware, TheSelfTestFailsOnAWrongOutputOrImageInItsSection) {
  write_file(path("zeros.bin"), Bytes(12 * sizeof(float)));
  const Words model = checked_ds_cnn();
  generate("kws", "cortex-m4",
           {model[0], "--input", model[2], "--expect", path("zeros.bin"), "--section=image=.external",
            "--section=arena=.sram"});
  ASSERT_TRUE(link(compiler("gcc", "cortex-m4"), "cortex-m4", {"kws"}, kOneSelfTest).succeeded());
  EXPECT_EQ(run(), "the self-test failed; the image is corrupt");
  const ElfFile linked = elf();
  EXPECT_EQ(linked.find_symbol("kws_image")->address, linked.find_section(".external")->address);
  EXPECT_EQ(linked.find_symbol("arena")->address, linked.find_section(".sram")->address);
}

// These flags are clang's for what Arm Compiler assumes by default.
TEST_F(UserFirmware, AQuantisedModelIsExactUnderFiniteMath) {
  generate("kws", "cortex-m4", checked_ds_cnn() + Words{"--atol=0", "--rtol=0", "--format=cmsis"});
  const Words flags = {"-O1", "-ffinite-math-only", "-fno-signed-zeros", "-ffp-contract=fast"};
  ASSERT_TRUE(link(compiler("clang", "cortex-m4") + flags, "cortex-m4", {"kws"}, kOneSelfTest).succeeded());
  EXPECT_THAT(run(), ::testing::StartsWith("ok;"));
}

}  // namespace
}  // namespace ptekit::testing
