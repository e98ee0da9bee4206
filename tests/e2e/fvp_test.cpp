// Arm's FVP needs a licence, so a script under its name stands in: it keeps its arguments, and then acts a part.
#include "base/text.h"
#include "e2e/npu_models.h"

namespace ptekit::testing {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::Not;

// Runs firmware without an NPU, from nothing but the arguments.
constexpr std::string_view kActsAsQemu = R"(
for word; do
  case $word in
    *semihosting-cwd=*) cd "${word#*=}" ;;
    *semihosting-cmd_line=*) line=${word#*=} ;;
    *.elf) elf=$word ;;
  esac
done
qemu-system-arm -M mps3-an547 -nodefaults -display none -semihosting-config "enable=on,arg=$line" -kernel "$elf"
echo 'E [a line that upstream takes for a failure]'
exit 1
)";

class Fvp : public NpuModels {
 protected:
  void install(const std::string& name, std::string_view script = "") const {
    const Path program = folder_.path() / "bin" / name;
    write_file(program, bytes_of(fmt::format("#!/bin/sh\necho \"$*\" >\"$0.arguments\"\n{}\n", script)));
    std::filesystem::permissions(program, std::filesystem::perms::owner_all);
  }

  std::string arguments_of(const std::string& name) const {
    return read_text(folder_.path() / "bin" / (name + ".arguments"));
  }

  // Any real FVP is taken off the path.
  Json run(const Words& arguments, int exit_code) const {
    std::vector<std::string> path = split(std::getenv("PATH"), ':');
    std::erase_if(path, [](const Path& folder) {
      return exists(folder / "FVP_Corstone_SSE-300_Ethos-U55") || exists(folder / "FVP_Corstone_SSE-320");
    });
    const ProcessResult result =
        run_process(Words{ptekit_program()} + arguments + Words{"--sim", "fvp", "--json"},
                    {.environment = {fmt::format("PATH={}/bin:{}", folder_.path().string(), join(path, ":"))}});
    EXPECT_EQ(result.exit_code, exit_code) << result.errors;
    return Json::parse(result.output);
  }

  std::string error(const Words& arguments, int exit_code) const {
    return run(arguments, exit_code).at("error").at("message");
  }
};

TEST_F(Fvp, WithoutItTheMessageSaysWhatToDo) {
  EXPECT_THAT(error(checked_run(model({})), 4),
              AllOf(HasSubstr("FVP_Corstone_SSE-300_Ethos-U55"), HasSubstr("developer.arm.com"), HasSubstr("QEMU")));
  EXPECT_THAT(error({"run", small_model(), "--board", "mps2-an385"}, 3), HasSubstr("names no FVP"));
}

TEST_F(Fvp, EachBoardGetsItsProgramAndParameters) {
  install("FVP_Corstone_SSE-300_Ethos-U65");
  run(checked_run(model(kEthosU65x512, "Dedicated_Sram_512KB")) +
          Words{"--timeout", "59.5", "--pte-placement", "0x38000000"},
      5);
  EXPECT_THAT(arguments_of("FVP_Corstone_SSE-300_Ethos-U65"),
              AllOf(HasSubstr("-C mps3_board.uart0.out_file=- "), HasSubstr("-C ethosu.num_macs=512 "),
                    HasSubstr("-C cpu0.semihosting-enable=1 "),
                    EndsWith("/runner.elf --data image.bin@0x38000000 --timelimit 60\n")));

  install("FVP_Corstone_SSE-320", "grep -c 'relinked on' runner.elf");
  EXPECT_THAT(error(checked_run(model(kEthosU85x256, "Dedicated_Sram_384KB")), 5), EndsWith("\n  0"));
  EXPECT_THAT(
      arguments_of("FVP_Corstone_SSE-320"),
      AllOf(HasSubstr("-C mps4_board.subsystem.ethosu.num_macs=256 "),
            HasSubstr("-C vis_hdlcd.disable_visualisation=1 "),
            HasSubstr("-C mps4_board.subsystem.cpu0.semihosting-cmd_line=--ptekit-job "), Not(HasSubstr("--data"))));
}

TEST_F(Fvp, TheVerdictIsTheRunnersAndNotTheLogs) {
  const Words bundle = Words{"run", small_bundle(), "--target", "cortex-m4"} + in_shared_root();
  install("FVP_Corstone_SSE-300_Ethos-U55", kActsAsQemu);
  const Json report = run(bundle, 0);
  EXPECT_EQ(report["status"], "pass");
  EXPECT_EQ(report["instructions"], nullptr);

  install("FVP_Corstone_SSE-300_Ethos-U55", "printf 'Test_result: PASS\\n\\033[2JInfo: Simulation is stopping\\n'");
  EXPECT_THAT(error(bundle, 5), AllOf(HasSubstr("no verdict"), HasSubstr("\\x1b[2JInfo: Simulation is stopping")));
  install("FVP_Corstone_SSE-300_Ethos-U55", "echo 'Info: Simulation is stopping. Reason: CPU time has been exceeded.'");
  EXPECT_THAT(error(bundle, 5), HasSubstr("raise --timeout"));
}

}  // namespace
}  // namespace ptekit::testing
