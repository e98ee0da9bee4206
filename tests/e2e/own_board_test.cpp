// Boards that QEMU lacks: whether a model fits, the files to flash, and the runner left to itself.
#include "e2e/npu_models.h"

namespace ptekit::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::Not;

class OwnBoard : public NpuModels {
 protected:
  // On the map of QEMU's netduinoplus2, which ptekit is not told.
  Words on_board(uint64_t flash_bytes, uint64_t ram_bytes, const std::string& keys = "core = 'cortex-m4'") {
    const Path file = folder_.path() / "board.toml";
    write_file(file, bytes_of(fmt::format("{}\n[memory]\nflash = {{ address = 0x08000000, size = {} }}\n"
                                          "ram = {{ address = 0x20000000, size = {} }}\n",
                                          keys, flash_bytes, ram_bytes)));
    return Words{"--board", file};
  }

  Words on_roomy_board() { return on_board(1 << 20, 128 << 10) + in_shared_root(); }

  std::string objcopy(const Words& arguments) {
    const Path result = folder_.path() / "objcopy.out";
    EXPECT_TRUE(run_process(Words{"arm-none-eabi-objcopy"} + arguments + Words{result}).succeeded());
    return read_text(result);
  }

  // Loads the ELF on QEMU as a probe would, and runs gdb's commands.
  static std::string debugged(const std::string& elf, const std::string& qemu_options, const Words& commands) {
    Words command = {
        "gdb-multiarch",
        "-nx",
        "-batch",
        Path(elf).filename(),
        "-ex",
        fmt::format("target remote | exec qemu-system-arm -nodefaults -display none -S -gdb stdio {} -kernel {}",
                    qemu_options, Path(elf).filename().string())};
    for (const std::string& each : commands) command = command + Words{"-ex", each};
    const ProcessResult result =
        run_process(command, {.folder = Path(elf).parent_path(), .timeout = std::chrono::seconds(120)});
    return result.output + result.errors;
  }
};

TEST_F(OwnBoard, AModelFitsToTheByteThatTheShortfallNames) {
  const Words model = {checked_ds_cnn()[0]};
  const Json size = report_of(Words{"size"} + model + on_board(16 << 10, 4 << 10) + in_shared_root(), 3);
  EXPECT_EQ(size["fits"], false);
  EXPECT_TRUE(size["estimated"].empty());
  const uint64_t flash = (16 << 10) + size["memories"][0]["shortfall"].get<uint64_t>();
  const uint64_t ram = (4 << 10) + size["memories"][1]["shortfall"].get<uint64_t>();

  EXPECT_EQ(report_of(Words{"build"} + model + on_board(flash, ram) + in_shared_root())["fits"], true);
  EXPECT_THAT(
      error_of(Words{"build"} + model + on_board(flash - 1, ram - 2) + in_shared_root(), 3),
      AllOf(ContainsRegex("of flash on .*, 1 more than it has"), ContainsRegex("of ram on .*, 2 more than it has")));
  EXPECT_THAT(call_ptekit(Words{"check"} + model + on_board(16 << 10, 4 << 10)).output,
              ContainsRegex("fits +no: flash is [0-9,]+ bytes short and ram is [0-9,]+ bytes short"));
  EXPECT_THAT(call_ptekit(Words{"check"} + model + on_board(1 << 20, 1 << 20)).output, ContainsRegex("fits +yes"));
}

TEST_F(OwnBoard, CheckCountsABundlesCasesAsABuildDoes) {
  const std::string plain = folder_.path() / "plain.pte";
  report_of({"inspect", "extract", small_bundle(), "--program", "--output", plain});
  const auto flash_of_cases = [&](const Words& command) {
    const auto flash = [&](const std::string& file) {
      return report_of(command + Words{file} + on_board(1 << 20, 128 << 10))["memories"][0]["used"].get<double>();
    };
    return flash(small_bundle()) - flash(plain);
  };
  const double linked = flash_of_cases(Words{"size"} + in_shared_root());
  EXPECT_GT(linked, 100);
  EXPECT_NEAR(flash_of_cases({"check"}), linked, 16);
}

TEST_F(OwnBoard, ARunIsRelinkedWithinItsLimits) {
  const Json usual = report_of(Words{"run", "--target", "cortex-m4"} + checked_ds_cnn() + in_shared_root());
  for (const Words& placement : {Words{}, Words{"--pte-placement", "0x08040000"}}) {
    const Json report = report_of(Words{"run"} + checked_ds_cnn() + on_roomy_board() + placement);
    EXPECT_EQ(report["status"], "pass");
    EXPECT_EQ(report["relinked_on"], "mps3-an547");
    EXPECT_EQ(report["instructions"], usual["instructions"]);
    EXPECT_TRUE(report["bin"].is_null());
  }
  EXPECT_THAT(error_of(Words{"run"} + checked_ds_cnn() + on_board(1 << 20, 8 << 10) + in_shared_root(), 3),
              ContainsRegex("of ram on .*, [0-9,]+ more than it has"));
}

TEST_F(OwnBoard, AnNpuRunsOnItsNameAlone) {
  const std::string file = model(kEthosU55x128, "Shared_Sram");
  const Words board = on_board(1 << 20, 128 << 10, "core = 'cortex-m55'\nnpu = 'ethos-u55-128'");
  EXPECT_TRUE(report_of(checked_run(file) + board)["calls"][0]["npu"].is_object());
  EXPECT_EQ(report_of(Words{"size", file} + board + in_shared_root())["fits"], true);
  EXPECT_THAT(error_of(Words{"build", file} + board + in_shared_root(), 2), HasSubstr("registers and interrupt"));
}

TEST_F(OwnBoard, TheFilesAreObjcopysAndBoot) {
  for (const char* toolchain : {"gcc", "clang"}) {
    const Json built = report_of(Words{"build", small_bundle(), "--toolchain", toolchain} + on_roomy_board());
    const std::string bin = built["bin"];
    const std::string hex = built["hex"];
    EXPECT_EQ(Path(bin).replace_extension(".elf"), built["elf"].get<std::string>());
    EXPECT_TRUE(read_text(bin) == objcopy({"-O", "binary", built["elf"]}));
    EXPECT_TRUE(read_text(bin) == objcopy({"-I", "ihex", "-O", "binary", hex}));
    for (const Words& load : {Words{"-kernel", bin}, Words{"-device", "loader,file=" + hex}}) {
      const ProcessResult run = run_process(
          Words{"qemu-system-arm", "-M", "netduinoplus2", "-nodefaults", "-display", "none", "-semihosting"} + load,
          {.timeout = std::chrono::seconds(60)});
      EXPECT_TRUE(run.succeeded()) << run.errors;
      EXPECT_THAT(run.output, AllOf(HasSubstr("index[2] Test_result: PASS"), Not(HasSubstr("cycles"))));
    }
  }
}

TEST_F(OwnBoard, DistantMemoriesGetABinFileEach) {
  const Path out = folder_.path() / "out";
  write_file(out / "ptekit_runner.signed.bin", {});
  const Words build =
      Words{"build", checked_model(model_path("mobilenet_v1_025"))[0], "--target", "cortex-m4", "--output", out} +
      in_shared_root();
  const Json built = report_of(build);
  const Path far = out / "ptekit_runner.at-0x11000000.bin";
  EXPECT_EQ(built["flash_files"][2]["path"], far.string());
  EXPECT_TRUE(read_text(far) == objcopy({"-O", "binary", "-j", ".image", built["elf"]}));
  EXPECT_TRUE(read_text(out / "ptekit_runner.bin") == objcopy({"-O", "binary", "-R", ".image", built["elf"]}));
  EXPECT_TRUE(objcopy({"-I", "ihex", "-O", "binary", built["hex"]}) == objcopy({"-O", "binary", built["elf"]}));

  report_of(build + Words{"--pte-placement", "0x3800fff0"});
  EXPECT_FALSE(std::filesystem::exists(far));
  EXPECT_TRUE(std::filesystem::exists(out / "ptekit_runner.signed.bin"));
  EXPECT_THAT(read_text(out / "ptekit_image.hex"), ::testing::StartsWith(":020000043800C2\r\n:10FFF000"));
  EXPECT_TRUE(objcopy({"-I", "ihex", "-O", "binary", out / "ptekit_image.hex"}) == read_text(out / "ptekit_image.bin"));

  report_of(Words{"build", small_model(), "--sim", "qemu", "--output", out} + on_roomy_board());
  EXPECT_FALSE(std::filesystem::exists(out / "ptekit_runner.hex"));
}

TEST_F(OwnBoard, TheRunnerEndsWithoutSemihostingOrAConsole) {
  const std::string elf = report_of(Words{"build", small_bundle()} + on_roomy_board())["elf"];
  EXPECT_THAT(debugged(elf, "-M netduinoplus2",
                       {"set $sp = 0", "break ptekit::runner::end_on_console()", "continue",
                        "print (int) ptekit_exit_code", "kill"}),
              HasSubstr("$1 = 0\n"));
}

// QEMU's cycle counters stand still, so the runner is pointed at the FPGA's, which ticks 2.56 times an instruction.
TEST_F(OwnBoard, TheRunnerPrintsWhatItsCycleCounterCounts) {
  const Words model = Words{checked_ds_cnn()[0], "--target", "cortex-m4"} + in_shared_root();
  const double instructions = report_of(Words{"run"} + model)["instructions"];
  const std::string log = debugged(
      report_of(Words{"build"} + model)["elf"],
      "-M mps3-an547 -icount shift=7,align=off,sleep=off -semihosting-config target=gdb",
      {"break ptekit::runner::load_model()", "continue", "set *(int*) &ptekit_cycle_counter = 0x59302018", "continue"});
  const std::string_view label = "Inference: ";
  ASSERT_THAT(log, ContainsRegex("Inference: [0-9]+ cycles"));
  EXPECT_NEAR(std::stod(log.substr(log.find(label) + label.size())) / 2.56, instructions, instructions / 100);
}

}  // namespace
}  // namespace ptekit::testing
