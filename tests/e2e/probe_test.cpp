// Runs through a GDB server, and the board's set-up, which only such a run carries out.
#include "e2e/gdb_servers.h"
#include "e2e/npu_models.h"
#include "support/errors.h"

namespace ptekit::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::Not;

class ThroughProbe : public NpuModels {
 protected:
  static Words on_netduino(const std::string& address) {
    return Words{"--board", "netduinoplus2", "--probe", address} + in_shared_root();
  }

  // Part of an mps3-an547, whose BRAM at 0x11000000 is left to stand for registers.
  Words on_corstone(const QemuServer& server, const std::string& keys) {
    const Path file = folder_.path() / "board.toml";
    write_file(file, bytes_of(R"(core = "cortex-m55"
cache = { data = "32K", code = "32K" }
[memory]
flash = { address = 0x10000000, size = "512K" }
sram = { address = 0x31000000, size = "2M" }
)" + keys));
    return Words{"--board", file, "--probe", server.address()};
  }

  Words small_run(const QemuServer& server, const std::string& keys) {
    return Words{"run", small_bundle(), "--target", "cortex-m4"} + on_corstone(server, keys) + in_shared_root();
  }

  // QEMU's cycle counters stand still. That of the FPGA ticks 2.56 times an instruction.
  const Words corstone_ = {"-M", "mps3-an547", "-icount", "shift=7,align=off,sleep=off"};
  const std::string counter_ = "[setup]\ncycle_counter = 0x59302018\n";
};

TEST_F(ThroughProbe, DsCnnPassesOnQemusOwnServerWithTheSimulatedRunsFigures) {
  const QemuServer server({"-M", "netduinoplus2"});
  const Json probed = report_of(Words{"run"} + checked_ds_cnn() + on_netduino(server.address()));
  const Json simulated = report_of(Words{"run", "--board", "netduinoplus2"} + checked_ds_cnn() + in_shared_root());
  EXPECT_EQ(probed["status"], "pass");
  EXPECT_EQ(probed["sim"], "probe");
  EXPECT_TRUE(probed["measured"].is_null());
  EXPECT_EQ(probed["calls"], simulated["calls"]);

  // The chip is left fit for another model.
  const ProcessResult bundle = call_ptekit(
      Words{"run", small_bundle(), "--pte-placement", "0x08080000", "--dump-intermediates", folder_.path() / "steps"} +
      on_netduino(server.address()));
  EXPECT_THAT(bundle.output, AllOf(HasSubstr("index[2] Test_result: PASS"), HasSubstr("through a probe"),
                                   ContainsRegex("measured +nothing")));
  EXPECT_THAT(bundle.errors, Not(HasSubstr("warning")));
  EXPECT_TRUE(std::filesystem::exists(folder_.path() / "steps" / "index.json"));
}

TEST_F(ThroughProbe, FlashIsErasedInWholeSectorsAndOnlyWhenItDiffers) {
  const FlashServer server({.damages_a_packet = true});
  const Words run = Words{"run", "--pte-placement", "0x0800c100"} + checked_ds_cnn() + on_netduino(server.address());
  const ProcessResult first = call_ptekit(run);
  EXPECT_EQ(first.exit_code, 0) << first.errors;
  EXPECT_THAT(first.errors,
              HasSubstr("replacing the flash from 0x08000000 to 0x08003fff and 0x0800c000 to 0x0801ffff"));
  const ProcessResult second = call_ptekit(run);
  EXPECT_EQ(second.exit_code, 0) << second.errors;
  EXPECT_THAT(second.errors, Not(HasSubstr("replacing")));
  EXPECT_THAT(server.erased(), ElementsAre(std::pair(0x08000000U, 0x08004000U), std::pair(0x0800c000U, 0x08020000U)));
}

TEST_F(ThroughProbe, NothingIsWrittenToAnotherChip) {
  const FlashServer server({});
  const auto error_on = [&](const char* board) {
    return error_of(
        Words{"run", small_model(), "--target", "cortex-m4", "--board", board, "--probe", server.address()} +
            in_shared_root(),
        2);
  };
  EXPECT_THAT(error_on("stm32f746"), HasSubstr("is a cortex-m4, but the board stm32f746 has a cortex-m7"));
  EXPECT_THAT(error_on("nrf52840"), HasSubstr("knows no flash at 0x00000000"));
  EXPECT_TRUE(server.erased().empty());
}

TEST_F(ThroughProbe, AFailingServerOrChipIsNamed) {
  const auto error_with = [&](const FlashServer::Habits& habits, int exit_code) {
    const FlashServer server(habits);
    return error_of(Words{"run", small_model()} + on_netduino(server.address()), exit_code);
  };
  EXPECT_THAT(error_with({.hangs_up_at_continue = 4}, 4),
              ContainsRegex("lost the GDB server at .*closed the connection"));
  EXPECT_THAT(error_with({.resets_at_continue = 4}, 5), HasSubstr("the chip was reset during the run"));
  EXPECT_THAT(error_with({.is_protected = true}, 4), HasSubstr("do not read back"));

  const std::string unused = fmt::format("127.0.0.1:{}", Connection(uint16_t{0}).port());
  EXPECT_THAT(error_of(Words{"run", small_model()} + on_netduino(unused), 4), HasSubstr("cannot connect"));
  const Connection silent(uint16_t{0});
  EXPECT_TRUE(fails_with(ExitCode::ToolFailed, "does not answer as a GDB server",
                         [&] { GdbRemote({"127.0.0.1", silent.port()}, Seconds(0.05)).attach(); }));
}

TEST_F(ThroughProbe, BadArgumentsAreRefusedBeforeAnyConnection) {
  for (const char* text :
       {"", "3333", "localhost", ":3333", "localhost:", "localhost:0", "localhost:65536", "a:1x", "tcp://a:1"}) {
    EXPECT_TRUE(fails_with(ExitCode::BadInput, "HOST:PORT", [&] { ServerAddress::parse(text); })) << text;
  }
  EXPECT_EQ(ServerAddress::parse("[::1]:3333").host, "::1");
  const Connection unheard(uint16_t{0});
  const Words run = {"run", small_model(), "--probe", fmt::format("127.0.0.1:{}", unheard.port())};
  EXPECT_THAT(error_of(run + Words{"--target", "cortex-m4"}, 2), HasSubstr("--board"));
  EXPECT_THAT(error_of(run + Words{"--board", "stm32f407", "--sim", "host"}, 2), HasSubstr("leave out --sim"));
  EXPECT_THAT(error_of(run + Words{"--board", "stm32f407", "--gdb"}, 2), HasSubstr("--gdb"));
}

TEST_F(ThroughProbe, EachStepsMeasuredCyclesStandBesideItsEstimate) {
  const QemuServer server(corstone_);
  const Words profile = Words{"profile", "--target", "cortex-m4", "--optimize", "ram"} + checked_ds_cnn() +
                        on_corstone(server, counter_) + in_shared_root();
  const Json report = report_of(profile);
  uint64_t sum = 0;
  for (const Json& step : report["steps"]) {
    const double instructions = step["instructions"];
    EXPECT_NEAR(step["measured"]["cycles"].get<double>() / 2.56, instructions, 8 * step["runs"].get<double>()) << step;
    sum += step["measured"]["cycles"].get<uint64_t>();
  }
  EXPECT_GT(sum, 1'000'000);
  EXPECT_EQ(report["measured"]["cycles"], sum);
  EXPECT_THAT(call_ptekit(profile).output,
              AllOf(ContainsRegex("cycles +measured +per MAC"),
                    ContainsRegex("measured +" + with_commas(sum) + " cycles, [0-9.]+% of the estimate")));
}

TEST_F(ThroughProbe, TheSetUpsStepsAndThenItsSourceRun) {
  const QemuServer server(corstone_);
  write_file(folder_.path() / "my start.c", bytes_of(R"(
void ptekit_board_setup(void) {
  const volatile unsigned* new = (const volatile unsigned*)0x11000000;
  if (new[0] != 0x12ab5678 || new[1] != 0xbeef7700 || new[2] != 2) __builtin_trap();
})"));
  const std::string steps = R"([setup]
source = "my start.c"
steps = [
  { address = 0x11000000, value = 0x12345678 },
  { address = 0x11000000, mask = 0xff0000, value = 0xab0000 },
  { address = 0x11000006, bits = 16, value = 0xbeef },
  { address = 0x11000005, bits = 8, value = 0x77 },
  { delay = 1000 },
  { address = 0x11000006, bits = 8, mask = 0xf, until = 0xf },
  { address = 0x11000004, bits = 16, when = 0x7700, then = [
    { address = 0x11000008, value = 2 },
    { address = 0x11000000, when = 0, then = [{ address = 0x11000008, value = 3 }, { address = 0x11000004, value = 4 }] },
  ] },
)";
  EXPECT_EQ(report_of(small_run(server, steps + "]"))["status"], "pass");
  EXPECT_THAT(error_of(small_run(server, steps + "{ address = 0x11000008, value = 9 }]"), 5),
              ContainsRegex("the set-up of .* faulted at PC 0x[0-9a-f]+ in ptekit_board_setup"));
  EXPECT_THAT(error_of(small_run(server, steps + "{ address = 0x11000008, until = 9 }]"), 5),
              HasSubstr("waited in vain for the register at 0x11000008"));
  EXPECT_THAT(error_of(small_run(server, steps + "{ address = 0x1f000000, value = 9 }]"), 5),
              HasSubstr("faulted on the register at 0x1f000000"));
}

TEST_F(ThroughProbe, FaultsAndTimeOutsAreThoseOfASimulatedRun) {
  const QemuServer server(corstone_);
  // A cycle counter where there is no memory.
  EXPECT_THAT(error_of(small_run(server, "[setup]\ncycle_counter = 0x1f000000"), 5),
              ContainsRegex("the firmware faulted: a bus error on a data access to 0x1f000000 at PC"));
  EXPECT_THAT(error_of(small_run(server, "[setup]\nsteps = [{ delay = 4000000000 }]") + Words{"--timeout", "0.2"}, 5),
              ContainsRegex("has not started after 0.2 s.* in ptekit_run_steps"));
}

// Registers in RAM, of an Ethos-U55 that never ends a job by itself.
constexpr const char* kNpuInRam = R"(
[npu]
name = "ethos-u55-128"
registers = 0x11000000
interrupt = 3
timeout_cycles = {}
[setup]
cycle_counter = 0x59302018
steps = [{{ address = 0x11000000, value = 0x10100000 }}, {{ address = 0x11000024, value = 1 }}, {{ address = 0x11000028, value = {} }}]
)";

TEST_F(ThroughProbe, AnNpuJobThatNeverEndsTimesOut) {
  const QemuServer server(corstone_);
  const Words run = checked_run(model(kEthosU55x128, "Shared_Sram"));
  EXPECT_THAT(error_of(run + on_corstone(server, fmt::format(kNpuInRam, 100'000, kEthosU55x128)), 5),
              ContainsRegex("step [0-9] .*the NPU timed out; check the board's npu.interrupt"));
  EXPECT_THAT(error_of(run + on_corstone(server, fmt::format(kNpuInRam, 4'000'000'000, kEthosU55x128)) +
                           Words{"--timeout", "0.5"},
                       5),
              HasSubstr("the run timed out after 0.5 s"));
}

TEST_F(ThroughProbe, AnNpuJobHasTheNpusOwnCounts) {
  const QemuServer server(corstone_);
  // SysTick ends each job. A counter that is on counts ten times the number of its event.
  write_file(folder_.path() / "npu.cpp", bytes_of(R"(
static volatile unsigned& at(unsigned address) { return *reinterpret_cast<volatile unsigned*>(address); }
static volatile unsigned& npu(unsigned offset) { return at(0x11000000 + offset); }
static void on_tick() {
  if ((npu(8) & 1) == 0) return;
  npu(8) = 0;
  const unsigned enabled = (npu(0x180) & 1) != 0 ? npu(0x184) : 0;
  for (unsigned i = 0; i < 4; ++i) npu(0x300 + 4 * i) = (enabled >> i & 1) * 10 * npu(0x380 + 4 * i);
  npu(0x1a0) = 7;
  npu(0x1a4) = enabled >> 31;
  npu(4) = 0x22;
  at(0xe000e200) = 1 << 3;
}
extern "C" void ptekit_board_setup() {
  for (unsigned i = 0; i < 20; ++i) at(0x11010000 + 4 * i) = at(at(0xe000ed08) + 4 * i);
  at(0x11010000 + 4 * 15) = reinterpret_cast<unsigned>(&on_tick);
  at(0xe000ed08) = 0x11010000;
  at(0xe000e014) = 10000;
  at(0xe000e010) = 7;
})"));
  const std::string keys = fmt::format(kNpuInRam, 100'000'000, kEthosU55x128) + "source = 'npu.cpp'";
  const Words profile =
      Words{"profile", model(kEthosU55x128, "Shared_Sram")} + on_corstone(server, keys) + in_shared_root();
  const Json report = report_of(profile);
  const Json counts = {{"cycles", (uint64_t{1} << 32) + 7},
                       {"active_cycles", 350},
                       {"sram_read_beats", 1300},
                       {"sram_write_beats", 1350},
                       {"external_read_beats", 3860}};
  EXPECT_EQ(report["measured"]["npu"], counts);
  for (const Json& step : report["steps"]) EXPECT_EQ(step["measured"]["npu"], step["npu"].is_null() ? Json() : counts);
  const ProcessResult text = call_ptekit(profile);
  EXPECT_THAT(text.output,
              AllOf(HasSubstr("counted by the NPU"), ContainsRegex("NPU measured +4,294,967,303 cycles, 350 active")));
  EXPECT_THAT(text.errors, HasSubstr("the chip's outputs of call 0 differ from QEMU's"));  // it computes nothing
}

}  // namespace
}  // namespace ptekit::testing
