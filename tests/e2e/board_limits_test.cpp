// Chips on which not every address will do: each part goes where it works, or the build is refused.
#include "base/text.h"
#include "e2e/npu_models.h"
#include "firmware/footprint.h"
#include "frontend/executorch/operators.h"

namespace ptekit::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;

constexpr std::string_view kBoardFlash = "flash = { address = 0x08000000, size = '512K' }\n";

class BoardLimits : public NpuModels {
 protected:
  Words board(std::string_view core, const std::string& memories) {
    const Path file = folder_.path() / "board.toml";
    write_file(file, bytes_of(fmt::format("core = '{}'\n[memory]\n{}", core, memories)));
    return Words{"--board", file};
  }

  Words with_flash(std::string_view core, std::string_view rest) {
    return board(core, fmt::format("{}{}", kBoardFlash, rest));
  }

  static Json build(const std::string& file, const Words& options, int exit_code = 0) {
    return report_of(Words{"build", file} + options + in_shared_root(), exit_code);
  }

  static uint32_t address_in(const Json& built, const std::string& section) {
    return read_elf(read_file(built["elf"].get<std::string>()).bytes).find_section(section)->address;
  }

  static Json check_without_tools(const Words& arguments, int exit_code) {
    const ProcessResult result =
        run_process(Words{ptekit_program(), "check", "--json"} + arguments, {.environment = {"PATH="}});
    EXPECT_EQ(result.exit_code, exit_code) << result.output;
    return Json::parse(result.output);
  }

  const std::string ds_cnn_ = checked_ds_cnn()[0];
};

TEST_F(BoardLimits, TheArenaKeepsToOneSideOfTheBusEdge) {
  const Words kinetis = with_flash("cortex-m4", "ram = { address = 0x1ffff000, size = '20K' }");
  EXPECT_EQ(address_in(build(ds_cnn_, kinetis), ".arena"), 0x20000000U);
  EXPECT_EQ(report_of(Words{"run"} + checked_ds_cnn() + kinetis + in_shared_root())["status"], "pass");
  const Words halves = with_flash("cortex-m4", "ram = { address = 0x1ffff400, size = '6K' }");
  EXPECT_THAT(build(ds_cnn_, halves, 3).dump(), HasSubstr("nothing can lie across 0x20000000"));
}

TEST_F(BoardLimits, DeviceMemoryIsPassedOverUnlessAnMpuMakesItNormal) {
  const auto with_sdram = [&](const char* sram, const char* keys) {
    return with_flash("cortex-m4", fmt::format("sram = {{ address = 0x20000000, size = '{}' }}\n"
                                               "sdram = {{ address = 0xc0000000, size = '8M'{} }}\n"
                                               "[placement]\narena = ['sdram', 'sram']",
                                               sram, keys));
  };
  EXPECT_EQ(address_in(build(ds_cnn_, with_sdram("64K", "")), ".arena") >> 28, 2U);
  EXPECT_EQ(address_in(build(ds_cnn_, with_sdram("64K", ", normal = true")), ".arena"), 0xc0000000U);
  for (const Words& command : {Words{"check"}, Words{"build"} + in_shared_root(), Words{"run"} + in_shared_root()}) {
    EXPECT_THAT(error_of(command + Words{ds_cnn_} + with_sdram("8K", ""), 3), HasSubstr("sdram is Device memory"));
  }
  EXPECT_THAT(build(ds_cnn_, with_sdram("64K", "") + Words{"--pte-placement", "0xc0000000"}, 2).dump(),
              HasSubstr("Device memory"));
  EXPECT_THAT(build(ds_cnn_, with_sdram("64K", "") + Words{"--pte-placement", "8040000"}, 2).dump(),
              HasSubstr("write 0x8040000"));
}

TEST_F(BoardLimits, TheVectorTableIsAlignedAndFlashStillStartsWithItsFirstTwoWords) {
  for (const auto& [core, toolchain, table] :
       {std::tuple("cortex-m4", "gcc", 0x80U), std::tuple("cortex-m4", "clang", 0x80U),
        std::tuple("cortex-m0plus", "gcc", 0x100U)}) {
    const Words chip =
        board(core, "flash = { address = 0x08008020, size = '400K' }\nram = { address = 0x20000000, size = '64K' }");
    const Json built = build(small_bundle(), chip + Words{"--toolchain", toolchain});
    EXPECT_EQ(address_in(built, ".vectors"), 0x08008000 + table);
    const std::string flash = read_text(built["bin"].get<std::string>());
    EXPECT_EQ(flash.substr(0, 8), flash.substr(table - 0x20, 8));
    const Json run = report_of(Words{"run", small_bundle(), "--toolchain", toolchain} + chip + in_shared_root());
    EXPECT_EQ(run["status"], "pass");
    // The same padding, and the settings of the stand-in's console.
    EXPECT_NEAR(run["memories"][0]["used"].get<double>(), built["memories"][0]["used"].get<double>(), 32);
  }
  const Words with_npu =
      board("cortex-m55",
            "flash = { address = 0x08000100, size = '400K' }\nram = { address = 0x20000000, size = '64K' }\n"
            "[npu]\nname = 'ethos-u55-128'\nregisters = 0x40100000\ninterrupt = 55");
  EXPECT_EQ(address_in(build(model(kEthosU55x128, "Shared_Sram"), with_npu), ".vectors"), 0x08000200U);
}

TEST_F(BoardLimits, AnNpuUsesATcmOnlyThroughItsOwnAddress) {
  const auto with_tcm = [&](const char* keys) {
    return with_flash("cortex-m55",
                      fmt::format("dtcm = {{ address = 0x20000000, size = '256K'{} }}\n[npu]\nname = 'ethos-u55-128'\n"
                                  "registers = 0x400e1000\ninterrupt = 55\nsram = 'dtcm'",
                                  keys));
  };
  for (const char* mode : {"Shared_Sram", "Sram_Only"}) {
    const std::string file = model(kEthosU55x128, mode);
    EXPECT_THAT(build(file, with_tcm(""), 3).dump(), HasSubstr("give that as its npu_address"));
    for (const char* sim : {"qemu", "host"}) {
      const Json run = report_of(checked_run(file) + with_tcm(", npu_address = 0x58800000") + Words{"--sim", sim});
      EXPECT_EQ(run["status"], "pass") << mode << " on " << sim;
    }
  }
}

TEST_F(BoardLimits, AnImageThatMustLieInSramIsFlashedAndCopied) {
  const std::string file = model(kEthosU55x128, "Sram_Only");
  const Words chip = with_flash("cortex-m55",
                                "sram = { address = 0x20000000, size = '256K' }\n[npu]\nname = 'ethos-u55-128'\n"
                                "registers = 0x400e1000\ninterrupt = 55");
  for (const char* toolchain : {"gcc", "clang"}) {
    const Json built = build(file, chip + Words{"--toolchain", toolchain});
    EXPECT_EQ(address_in(built, ".image") >> 28, 2U);
    EXPECT_EQ(built["flash_files"].size(), 2U);  // the .hex, and one .bin
    EXPECT_EQ(built["flash_files"][1]["bytes"], built["memories"][0]["used"]);
    EXPECT_EQ(report_of(checked_run(file) + chip + Words{"--toolchain", toolchain})["status"], "pass");
  }
}

TEST_F(BoardLimits, CheckAgreesWithTheBuildToTheByte) {
  const auto sized = [&](uint64_t flash, uint64_t ram) {
    return Words{ds_cnn_, "--optimize=size", "--disable-pass=cascade"} +  // whose plan is the same on any board
           board("cortex-m4",
                 fmt::format("flash = {{ address = 0, size = {} }}\nram = {{ address = 0x20000000, size = {} }}", flash,
                             ram));
  };
  const Json memories = report_of(Words{"size"} + sized(1 << 20, 1 << 20) + in_shared_root())["memories"];
  const uint64_t flash = memories[0]["used"];
  const uint64_t ram = memories[1]["used"];
  EXPECT_EQ(report_of(Words{"check"} + sized(flash, ram))["fits"], true);
  EXPECT_THAT(
      error_of(Words{"check"} + sized(flash - 1, ram - 1), 3),
      AllOf(ContainsRegex("of flash on .*, 1 more than it has"), ContainsRegex("of ram on .*, 1 more than it has")));

  EXPECT_EQ(check_without_tools(sized(1 << 20, 1 << 20), 0)["fits"], true);
  EXPECT_EQ(check_without_tools(sized(flash / 2, ram), 3)["fits"], false);
  const Json open = check_without_tools(sized(flash, ram), 4);
  EXPECT_TRUE(open["fits"].is_null());
  EXPECT_EQ(open["findings"][0]["kind"], "fit_unknown");
}

TEST_F(BoardLimits, CheckCountsAVectorTableThatLiesApart) {
  const Words chip = with_flash("cortex-m4",
                                "boot_rom = { address = 0, size = 32 }\nram = { address = 0x20000000, size = '64K' }\n"
                                "[placement]\nvectors = 'boot_rom'");
  EXPECT_THAT(error_of(Words{"check", small_model()} + chip, 3), HasSubstr("64 bytes of boot_rom"));
}

// The Cortex-M55 has the most kernels.
TEST_F(BoardLimits, EveryKernelAtOnceIsWithinWhatCheckAllowsFor) {
  std::vector<std::string> operators;
  for (const auto& [name, rule] : operator_table()) operators.push_back(name);
  const Json built = build(small_model(), {"--target", "cortex-m55", "--select-ops", join(operators, ",")});
  ASSERT_EQ(built["memories"][0]["name"], "itcm");
  ASSERT_EQ(built["memories"][2]["name"], "dtcm");
  // With room for other compilers.
  EXPECT_LT(built["memories"][0]["used"].get<uint64_t>() * 5 / 4, kMostFirmwareCode);
  EXPECT_LT(built["memories"][2]["used"].get<uint64_t>() * 5 / 4, kMostFirmwareData);
}

}  // namespace
}  // namespace ptekit::testing
