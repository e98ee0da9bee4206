#include "e2e/drive.h"

namespace ptekit::testing {
namespace {

Json ds_cnn_for(const std::string& goal, const Words& where) {
  const Json report = report_of(Words{"run", "--optimize", goal, "--atol", "0", "--rtol", "0"} + checked_ds_cnn() +
                                where + in_shared_root());
  EXPECT_EQ(report["status"], "pass") << goal;
  return report;
}

uint64_t flash_of(const Json& report) {
  return report["flash"]["code"].get<uint64_t>() + report["flash"]["model"].get<uint64_t>();
}

TEST(Optimize, EachGoalGivesTheSameBitsAndWinsOnItsOwnFigure) {
  for (const char* target : {"cortex-m0plus", "cortex-m4", "cortex-m55"}) {
    const Words where = {"--target", target};
    const Json balanced = ds_cnn_for("balanced", where);
    const Json speed = ds_cnn_for("speed", where);
    const Json ram = ds_cnn_for("ram", where);
    EXPECT_LT(flash_of(ds_cnn_for("size", where)), flash_of(balanced)) << target;
    EXPECT_LT(ram["ram"]["total"], balanced["ram"]["total"]) << target;
    EXPECT_LT(speed["cycles"].get<double>(), 1.02 * balanced["cycles"].get<double>()) << target;
    EXPECT_LE(speed["ram"]["arena"].get<double>(), 2 * balanced["ram"]["arena"].get<double>()) << target;
  }
}

TEST(Optimize, SpeedReadsWeightsLessOftenFromSlowFlash) {
  const Words where = {"--board", "stm32l4r5"};
  const auto waits = [&](const char* goal) {
    return ds_cnn_for(goal, where)["cycles_by_cause"]["wait_states"].get<double>();
  };
  EXPECT_LT(waits("speed"), 0.5 * waits("ram"));
}

}  // namespace
}  // namespace ptekit::testing
