#include "base/text.h"
#include "e2e/npu_models.h"

namespace ptekit::testing {
namespace {

class Time : public NpuModels {
 protected:
  std::string board(const std::string& text) const {
    write_file(folder_.path() / "board.toml", bytes_of(text));
    return folder_.path() / "board.toml";
  }

  // The smallest kernels are the same behind any flash.
  Json with_flash(const std::string& keys, const std::string& core = "cortex-m4") const {
    return report_of(run_ + Words{"--target=cortex-m4", "--optimize=size", "--board",
                                  board(fmt::format(R"(core = "{}"
clock = 80MHz
[memory]
flash = {{ address = 0x08000000, size = "1M"{} }}
sram = {{ address = 0x20000000, size = "128K" }})",
                                                    core, keys))});
  }

  const Words run_ = Words{"run"} + checked_ds_cnn() + in_shared_root();
};

TEST_F(Time, MillisecondsNeedAClock) {
  const Words run = run_ + Words{"--target", "cortex-m4"};
  const Json plain = report_of(run);
  EXPECT_GT(plain["cycles"], plain["instructions"]);
  EXPECT_TRUE(plain["milliseconds"].is_null());
  EXPECT_EQ(plain["cycles_by_cause"]["wait_states"], 0);
  EXPECT_THAT(call_ptekit(run).output, HasSubstr("an estimate for a cortex-m4 with no wait states"));

  const Json timed = report_of(run + Words{"--clock", "0.12 GHz", "--trace"});
  EXPECT_EQ(timed["cycles"], plain["cycles"]);
  EXPECT_DOUBLE_EQ(timed["milliseconds"], plain["cycles"].get<double>() / 120'000);
  EXPECT_DOUBLE_EQ(timed["steps"][1]["milliseconds"], timed["steps"][1]["cycles"].get<double>() / 120'000);
  for (const char* clock : {"120", "", "-5MHz", "fast"}) {
    EXPECT_THAT(error_of(run + Words{"--clock", clock}, 2), HasSubstr("such as 120MHz"));
  }
}

TEST_F(Time, ABoardGivesTheCoreTheClockAndTheWaitStates) {
  const auto waits = [](const Json& report) { return report["cycles_by_cause"]["wait_states"].get<uint64_t>(); };
  const Json fast = with_flash("");
  EXPECT_DOUBLE_EQ(fast["milliseconds"], fast["cycles"].get<double>() / 80'000);
  const Json bare = with_flash(", wait_states = 3, line = 8");
  EXPECT_EQ(bare["cycles"].get<uint64_t>() - waits(bare), fast["cycles"]);
  EXPECT_GT(waits(bare), fast["instructions"].get<uint64_t>() / 2);

  // With room for everything, each line that is used waits once.
  const Json cached = with_flash(", wait_states = 3, line = 8, cache = 128K");
  const double lines = (cached["flash"]["code"].get<double>() + cached["flash"]["model"].get<double>()) / 8;
  EXPECT_NEAR(waits(cached), 3 * lines, 0.3 * lines);

  const Json on_m7 = with_flash("", "cortex-m7");
  EXPECT_EQ(on_m7["timing"]["core"], "cortex-m7");
  EXPECT_LT(on_m7["cycles"].get<double>(), 0.8 * fast["cycles"].get<double>());
}

TEST_F(Time, EveryMachineOfQemuGivesTheSame) {
  const Words run = Words{"run", small_model(), "--target", "cortex-m4"} + in_shared_root();
  EXPECT_EQ(report_of(run + Words{"--board", "mps2-an386"})["cycles"], report_of(run)["cycles"]);
}

TEST_F(Time, TheCoreWaitsForTheNpuAtItsOwnClock) {
  write_file(folder_.path() / "npu.pte", encode_program(npu_chain({{}})));
  const Json report = report_of(Words{"run", folder_.path() / "npu.pte", "--board", board(R"(core = "cortex-m55"
clock = "400MHz"
npu = { name = "ethos-u55-128", clock = "100MHz" }
[memory]
flash = { address = 0x08000000, size = "1M" }
sram = { address = 0x20000000, size = "128K" })")} +
                                in_shared_root());
  const Json& npu = report["calls"][0]["npu"];
  EXPECT_GT(npu["cycles"], 0);
  EXPECT_EQ(report["cycles_by_cause"]["npu"], 4 * npu["cycles"].get<uint64_t>());
  EXPECT_DOUBLE_EQ(npu["milliseconds"], npu["cycles"].get<double>() / 100'000);
}

}  // namespace
}  // namespace ptekit::testing
