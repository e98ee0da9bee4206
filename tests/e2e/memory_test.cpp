// A budget or a board decides the plan, and what does not fit is explained.
#include "e2e/user_firmware.h"

namespace ptekit::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;

class Memory : public UserFirmware {
 protected:
  static Json run_ds_cnn(const Words& options, int exit_code = 0) {
    return report_of(Words{"run", "--atol=0", "--rtol=0"} + checked_ds_cnn() + options + in_shared_root(), exit_code);
  }

  Words board(const std::string& memories, const std::string& flash_keys = "") const {
    write_file(path("board.toml"),
               bytes_of(fmt::format("core = 'cortex-m4'\n[memory]\nflash = {{ address = 0x08000000, "
                                    "size = '512K'{} }}\n{}",
                                    flash_keys, memories)));
    return {"--board", path("board.toml")};
  }

  static uint64_t ram_of(const Json& report) { return report["ram"]["total"]; }
};

TEST_F(Memory, ABudgetIsMetByTheFastestPlanThatFits) {
  const Words m4 = {"--target=cortex-m4"};
  const Json plain = run_ds_cnn(m4);
  const Json smallest = run_ds_cnn(m4 + Words{"--optimize=ram"});
  ASSERT_LT(ram_of(smallest), 0.6 * ram_of(plain));
  uint64_t slower = smallest["cycles"];
  for (const uint64_t budget : {ram_of(smallest), (ram_of(smallest) + ram_of(plain)) / 2, ram_of(plain)}) {
    const Json report = run_ds_cnn(m4 + Words{"--max-ram", std::to_string(budget)});
    EXPECT_EQ(report["status"], "pass") << budget;
    EXPECT_LE(ram_of(report), budget);
    EXPECT_LE(report["cycles"].get<double>(), 1.01 * slower) << budget;
    slower = report["cycles"];
  }
  EXPECT_LE(slower, 1.01 * plain["cycles"].get<double>());
}

TEST_F(Memory, WhatDoesNotFitIsExplained) {
  const auto names_the_peak = AllOf(HasSubstr("no plan takes less"), ContainsRegex("step [0-9]+ of forward"),
                                    ContainsRegex("--io int8 would save [0-9,]+ bytes"));
  const Words add = Words{small_model(), "--target=cortex-m4", "--max-ram=400"};
  EXPECT_THAT(report_of(Words{"build"} + add + in_shared_root(), 1)["budgets"][0]["advice"].get<std::string>(),
              AllOf(names_the_peak, HasSubstr("256 of input 0")));
  EXPECT_THAT(error_of(Words{"generate", "--output", path("add")} + add, 3), names_the_peak);
  EXPECT_THAT(
      run_ds_cnn(board("ram = { address = 0x20000000, size = '8K' }"), 3)["error"]["message"].get<std::string>(),
      AllOf(HasSubstr("no plan takes less"), ContainsRegex("the firmware needs [0-9,]+ bytes of ram")));
}

TEST_F(Memory, AnArenaIsSpreadOverRamsThatAreEachTooSmall) {
  const Words chip = board("sram = { address = 0x20000000, size = '9K' }\nccm = { address = 0x10000000, size = '5K' }");
  const Json report = run_ds_cnn(chip);
  EXPECT_EQ(report["status"], "pass");
  std::map<std::string, std::string> memories;
  for (const Json& region : report["regions"]) memories[region["name"]] = region["memory"];
  EXPECT_EQ((std::set{memories["arena"], memories["arena2"]}), (std::set<std::string>{"ccm", "sram"}));

  generate("kws", "cortex-m4", Words{checked_ds_cnn()[0], "--self-test"} + chip);
  const ProcessResult linked = link(compiler("gcc", "cortex-m4"), "cortex-m4", {"kws"}, R"(
#include "kws/kws.h"
static uint8_t arena[KWS_ARENA_SIZE] KWS_ARENA_ATTRIBUTES;
static uint8_t arena2[KWS_ARENA2_SIZE] KWS_ARENA2_ATTRIBUTES;
int main(void) {
  ptekit_model model;
  return kws_init(&model, arena, NULL, arena2) != PTEKIT_OK || kws_self_test(&model) != PTEKIT_OK;
}
)");
  ASSERT_TRUE(linked.succeeded()) << linked.errors;
  run();
}

TEST_F(Memory, ACascadeInFastRamBeatsAPlainPlanInSlowRam) {
  const Json report = run_ds_cnn(board(
      "sram = { address = 0x20000000, size = '14K' }\npsram = { address = 0x60000000, size = '1M', wait_states = 8 }"));
  EXPECT_EQ(report["status"], "pass");
  EXPECT_EQ(report["cycles_by_cause"]["wait_states"], 0);
}

TEST_F(Memory, SpeedMovesWeightsFromSlowFlashToRamThatIsLeft) {
  const Words chip =
      board("sram = { address = 0x20000000, size = '128K' }", ", wait_states = 8, line = 8, cache = 256") +
      Words{"--optimize=speed"};
  const auto waits = [](const Json& report) { return report["cycles_by_cause"]["wait_states"].get<double>(); };
  const Json roomy = run_ds_cnn(chip + Words{"--max-ram=100K"});
  EXPECT_EQ(roomy["status"], "pass");
  EXPECT_LT(waits(roomy), waits(run_ds_cnn(chip)));
  EXPECT_GT(report_of(Words{"generate", checked_ds_cnn()[0], "--max-ram=100K", "--output", path("kws")} +
                      chip)["regions"]["state"],
            16384);
}

TEST_F(Memory, AProfileShowsTheCascadesAndTheOtherPlans) {
  const Json report =
      report_of(Words{"profile", checked_ds_cnn()[0], "--target=cortex-m4", "--optimize=ram"} + in_shared_root());
  const Json& arena = report["arena"];
  ASSERT_EQ(arena["cascades"].size(), 1U);
  for (const char* edge : {"first_step", "last_step"})
    EXPECT_EQ(report["steps"][arena["cascades"][0][edge].get<size_t>()]["kernel"], "cascade");
  EXPECT_LT(report["steps"].size(), 40U);  // for 10 layers of 25 rows
  EXPECT_EQ(report["macs"], report_of(Words{"profile", checked_ds_cnn()[0], "--target=host"})["macs"]);
  ASSERT_GE(arena["plans"].size(), 3U);
  EXPECT_EQ(arena["plans"].front()["chosen"], true);
  EXPECT_NEAR(arena["plans"].front()["cycles"].get<double>() / report["cycles"].get<double>(), 1, 0.1);
  EXPECT_LT(arena["plans"].back()["cycles"], arena["plans"].front()["cycles"]);
}

}  // namespace
}  // namespace ptekit::testing
