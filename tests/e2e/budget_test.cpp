#include "e2e/drive.h"

namespace ptekit::testing {

TEST(Budgets, HoldToTheByteAndTheCycle) {
  const Words run = Words{"run", small_bundle(), "--target=cortex-m4"} + in_shared_root();
  const Json free = report_of(run);
  const auto costliest = [&](const char* figure) {
    uint64_t most = 0;
    for (const Json& call : free["calls"]) most = std::max<uint64_t>(most, call[figure]);
    return most;
  };
  const std::pair<std::string, uint64_t> figures[] = {
      {"flash", free["flash"]["code"].get<uint64_t>() + free["flash"]["model"].get<uint64_t>()},
      {"ram", free["ram"]["total"]},
      {"cycles", costliest("cycles")},
      {"instructions", costliest("instructions")}};
  for (const auto& [figure, used] : figures) {
    EXPECT_EQ(report_of(run + Words{"--max-" + figure, std::to_string(used)})["status"], "pass");
    Json over = report_of(run + Words{"--max-" + figure, std::to_string(used - 1)}, 1);
    EXPECT_EQ(over["budgets"][0].erase("advice"), figure == "ram" ? 1U : 0U);
    EXPECT_EQ(over["status"], "fail");
    EXPECT_EQ(over["budgets"][0], (Json{{"figure", figure}, {"used", used}, {"limit", used - 1}, {"passed", false}}));
  }
  const Words at_one_megahertz = run + Words{"--clock=1MHz", "--max-latency"};
  EXPECT_EQ(report_of(at_one_megahertz + Words{std::to_string(costliest("cycles")) + "us"})["status"], "pass");
  const Json late = report_of(at_one_megahertz + Words{std::to_string(costliest("cycles") - 1) + " us"}, 1);
  EXPECT_DOUBLE_EQ(late["budgets"][0]["used"], costliest("cycles") / 1000.0);
}

TEST(Budgets, FailABuildToo) {
  const ProcessResult result =
      call_ptekit(Words{"build", small_model(), "--target=cortex-m4", "--max-ram=0"} + in_shared_root());
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.output, HasSubstr("FAIL for cortex-m4"));
  EXPECT_THAT(result.output, HasSubstr(" of 0 bytes: "));
}

TEST(Budgets, AreRefusedWhereTheyCouldNotFail) {
  const Words run = Words{"run", small_model()} + in_shared_root();
  EXPECT_THAT(error_of(run + Words{"--target=host", "--max-ram=1M"}, 2), HasSubstr("measure firmware"));
  EXPECT_THAT(error_of(run + Words{"--target=host", "--max-cycles=1M"}, 2), HasSubstr("need a timed run"));
  EXPECT_THAT(error_of(run + Words{"--max-latency=20ms"}, 2), HasSubstr("needs the clock"));
  EXPECT_THAT(error_of(run + Words{"--max-latency=20", "--clock=1MHz"}, 2), HasSubstr("with its unit"));
  EXPECT_THAT(error_of(run + Words{"--max-flash", ""}, 2), HasSubstr("expected a size"));
}

}  // namespace ptekit::testing
