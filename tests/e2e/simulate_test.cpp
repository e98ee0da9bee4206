// `ptekit simulate`, and a library that shares the NPU with Arm's driver.
#include "e2e/user_firmware.h"
#include "support/npu_programs.h"
#include "support/pte_writer.h"

namespace ptekit::testing {
namespace {

class OwnFirmware : public UserFirmware {
 protected:
  void build(const Words& libraries, const std::string& main, const Words& further_files = {}) const {
    const ProcessResult linked = link(compiler("gcc", "cortex-m55"), "cortex-m55", libraries, main, further_files);
    ASSERT_TRUE(linked.succeeded()) << linked.errors;
  }

  Words simulate(const Words& arguments = {}) const { return Words{"simulate", path("firmware.elf")} + arguments; }
};

// Asks for the exit code 7 through SYS_EXIT_EXTENDED.
constexpr const char* kWritesToBothConsoles = R"(#include "console.h"
int main(void) {
  volatile uint32_t* uart = (volatile uint32_t*)0x49303000;
  uart[4] = 217;
  uart[2] = 1;
  console_print("semihosting, ");
  for (const char* text = "UART, "; *text != 0; ++text) uart[0] = (uint32_t)*text;
  console_print("end");
  static const uint32_t request[] = {0x20026, 7};
  __asm__ volatile("movs r0, #0x20\n mov r1, %0\n bkpt 0xab" : : "r"(request) : "r0", "r1", "cc");
  return 0;
}
)";

TEST_F(OwnFirmware, GivesItsConsoleAndItsExitCode) {
  build({}, kWritesToBothConsoles);
  const ProcessResult result = call_ptekit(simulate());
  EXPECT_EQ(result.output, "semihosting, UART, end");
  EXPECT_EQ(result.exit_code, 7) << result.errors;

  const Json report = report_of(simulate({"--target", "cortex-m55"}), 7);
  EXPECT_EQ(report.at("status"), "fail");
  EXPECT_EQ(report.at("exit_code"), 7);
  EXPECT_EQ(report.at("console"), result.output);
  EXPECT_TRUE(report.at("npu").is_null());

  EXPECT_THAT(error_of(simulate({"--target", "ethos-u55-128"}), 2), HasSubstr("no model that ptekit generated"));
  EXPECT_THAT(error_of(simulate({"--board", "stm32h743"}), 2), HasSubstr("QEMU lacks the board"));
  EXPECT_THAT(error_of(simulate({"--board", "microbit"}), 5), HasSubstr("is it linked for microbit?"));
  EXPECT_THAT(error_of({"simulate", small_model()}, 2), HasSubstr("ELF"));
}

TEST_F(OwnFirmware, ThatNeverExitsIsStoppedAndLocated) {
  build({}, "#include \"console.h\"\nint main(void) { console_print(\"started\"); for (;;) {} }\n");
  const Json report = report_of(simulate({"--timeout", "0.5"}), 5);
  EXPECT_EQ(report.at("console"), "started");
  EXPECT_TRUE(report.at("exit_code").is_null());
  EXPECT_THAT(report.at("error").at("message").get<std::string>(), HasSubstr("was in main"));
}

// The last run has its scratch where the NPU does not reach.
constexpr const char* kThroughArmsDriver = R"(#include "console.h"
#include "model/model.h"
static uint8_t arena[MODEL_ARENA_SIZE] MODEL_ARENA_ATTRIBUTES;
static uint8_t scratch[MODEL_NPU_SCRATCH_SIZE] MODEL_NPU_SCRATCH_ATTRIBUTES;
static uint8_t private_scratch[MODEL_NPU_SCRATCH_SIZE] PTEKIT_ALIGNED(PTEKIT_NPU_ALIGNMENT);
static void flush(void* context, const void* data, size_t size) {
  (void)context, (void)size;
  if (data == scratch) console_print("f");
}
static void test(const char* context, uint32_t flags, uint8_t* memory) {
  const ptekit_npu_config config = {.flags = flags, .context = (void*)context, .flush = flush};
  ptekit_npu npu;
  ptekit_model model;
  if (ptekit_npu_init(&npu, &config) || model_init(&model, arena, NULL, &npu, memory, NULL)) console_exit(1);
  console_print(ptekit_status_text(model_self_test(&model)));
  console_print("\n");
}
int main(void) {
  test("a", 0, scratch);
  test("b", PTEKIT_NPU_NON_BLOCKING, scratch);
  test("!", PTEKIT_NPU_COHERENT, scratch);
  test("!", PTEKIT_NPU_COHERENT | PTEKIT_NPU_NON_BLOCKING, scratch);
  test("c", 0, scratch + 16);
  test("d", 0, private_scratch);
  return 0;
}
)";

TEST_F(OwnFirmware, HandsItsJobsToArmsDriver) {
  const Path data = source_path("examples/gestures");
  generate("model", "ethos-u55-128",
           {source_path("examples/firmware/gestures_vela.tflite"), "--npu-driver=arm", "--input", data / "in.npy",
            "--expect", data / "out.npy", "--section=image=.external", "--section=npu-scratch=.sram"});
  build({"model"}, kThroughArmsDriver,
        {"-I", source_path("examples/firmware"), source_path("tests/e2e/firmware/arm_driver_stand_in.c")});
  ASSERT_TRUE(call({"arm-none-eabi-strip", "firmware.elf"}).succeeded());

  const Json report = report_of(simulate(), 5);
  EXPECT_EQ(report.at("target"), "ethos-u55-128");
  EXPECT_EQ(report.at("console"),
            "<faWf>ok\n<fbww>fok\n<!>the NPU stopped with an error\n<!>the NPU stopped with an error\n"
            "the image or a region is misaligned\n<d");
  EXPECT_EQ(report.at("npu").at("jobs"), 2);
  EXPECT_THAT(report.at("error").at("message").get<std::string>(), HasSubstr("SRAM port, which reaches only sram"));
  EXPECT_THAT(error_of(simulate({"--target", "ethos-u55-256"}), 2), HasSubstr("a model for an ethos-u55-128"));
}

TEST_F(OwnFirmware, HasOneNpuDriver) {
  write_file(path("npu.pte"), encode_program(npu_chain({{}})));
  generate("first", "ethos-u55-128", {path("npu.pte"), "--format=zephyr"});
  generate("second", "ethos-u55-128", {path("npu.pte"), "--npu-driver=arm"});
  const Words gcc = compiler("gcc", "cortex-m55");
  const Words images = compile(gcc, {path("first/first_image.cpp"), path("second/second_image.cpp")}, "objects");
  EXPECT_THAT(call(gcc + images + Words{"-r", "-nostdlib"}).errors,
              HasSubstr("ptekit_libraries_must_use_one_npu_driver"));

  // A Zephyr module has both, and its build takes one.
  EXPECT_TRUE(std::filesystem::exists(path("first/ethosu/arm/driver.cpp")));
  EXPECT_THAT(read_text(path("first/sources.txt")), ::testing::Not(HasSubstr("arm/driver.cpp")));
  EXPECT_THAT(read_text(path("first/zephyr/CMakeLists.txt")),
              HasSubstr("list(APPEND others ../ethosu/arm/driver.cpp)"));
  EXPECT_THAT(error_of({"generate", small_model(), "--npu-driver=arm", "--output", path("cpu")}, 2),
              HasSubstr("is for an Ethos-U"));
}

}  // namespace
}  // namespace ptekit::testing
