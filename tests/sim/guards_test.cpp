#include "firmware/build.h"
#include "runtime/image_version.h"
#include "sim/host.h"
#include "sim/misbehaving_kernel.h"
#include "sim/qemu.h"
#include "support/errors.h"
#include "support/paths.h"

namespace ptekit {
namespace {

using device::Misdeed;
using testing::fails_with;

constexpr int32_t kArenaBytes = 21;

// A model of one step, with no inputs or outputs.
CompiledModel misbehaving_model(Misdeed misdeed, int32_t amount = 0, const std::string& function = "misbehave") {
  Kernel kernel = PTEKIT_KERNEL("../tests/sim/misbehaving_kernel.h", {}, misbehave);
  kernel.name = function;
  struct Image {
    device::ImageHeader header;
    device::EntryRecord entry;
    device::StepHeader step;
    device::MisdeedParams params;
    device::StepHeader end;
  };
  const Image image = {.header = {.magic = device::kImageMagic,
                                  .version = PTEKIT_IMAGE_VERSION,
                                  .size = sizeof(Image),
                                  .region_sizes = {kArenaBytes},
                                  .entries = {offsetof(Image, entry), 1}},
                       .entry = {.steps = {offsetof(Image, step), 1}},
                       .step = {.kernel_id = kernel.id(), .next = offsetof(Image, end) - offsetof(Image, step)},
                       .params = {misdeed, amount}};
  CompiledModel model{
      .region_bytes = {kArenaBytes}, .kernels = {kernel}, .entries = {{.steps = {{function, "test::op"}}}}};
  append_value(model.image, image);
  return model;
}

CallResult simulate(const CompiledModel& model, const std::string& target = "cortex-m4",
                    Seconds timeout = Seconds(60)) {
  const BuildSettings settings{.target = parse_target(target), .board = load_board("mps3-an547")};
  const Firmware firmware = build_firmware(model, {}, settings, {testing::shared_build_root()});
  return run_on_qemu(firmware, model, {{}}, {.timeout = timeout, .is_timed = true})[0];
}

TEST(Qemu, CountsInstructionsExactly) {
  const uint64_t once = simulate(misbehaving_model(Misdeed::Spin, 1)).cost.value().instructions;
  EXPECT_LT(once, 100U);
  EXPECT_EQ(simulate(misbehaving_model(Misdeed::Spin, 1'000'004)).cost.value().instructions, once + 2'000'006);

  const CallResult result = simulate(misbehaving_model(Misdeed::Spin, 501));
  ASSERT_EQ(result.visits.size(), 1U);
  EXPECT_GT(result.visits[0].cost.value().instructions, 1000U);
  EXPECT_LT(result.visits[0].cost->instructions, 1000 + once);
}

// A round of the loop is a SUBS and a taken branch.
TEST(Qemu, PricesWhatRanOnTheTargetsCore) {
  for (const auto& [core, cycles] : {std::pair("cortex-m0", 4), {"cortex-m4", 3}, {"cortex-m7", 1}}) {
    const uint64_t few = simulate(misbehaving_model(Misdeed::Spin, 10), core).cost.value().cycles();
    EXPECT_EQ(simulate(misbehaving_model(Misdeed::Spin, 1010), core).cost.value().cycles() - few, 1000 * cycles)
        << core;
  }
}

TEST(Qemu, GuardsBothSidesOfTheArena) {
  simulate(misbehaving_model(Misdeed::WriteArena, kArenaBytes - 1));
  for (const int32_t offset : {-1, kArenaBytes}) {
    EXPECT_TRUE(fails_with(ExitCode::Faulted, "outside the arena",
                           [&] { simulate(misbehaving_model(Misdeed::WriteArena, offset)); }));
  }
}

TEST(Qemu, VerifiesTheStackBound) {
  EXPECT_TRUE(fails_with(ExitCode::Faulted, "outside its stack",
                         [] { simulate(misbehaving_model(Misdeed::WriteBelowStack)); }));
}

TEST(Qemu, UnalignedAccessTrapsOnlyWhereTheCoreWould) {
  const CompiledModel model = misbehaving_model(Misdeed::ReadWord, 1);
  simulate(model, "cortex-m4");
  for (const char* target : {"cortex-m0plus", "cortex-m23"}) {
    EXPECT_TRUE(fails_with(ExitCode::Faulted, "an unaligned access at PC 0x1", [&] { simulate(model, target); }));
  }
}

TEST(Qemu, AFaultNamesItsCauseFunctionAndStep) {
  for (const char* words : {"data access to 0x0f000000", "misbehave, during step 0 (test::op"}) {
    EXPECT_TRUE(fails_with(ExitCode::Faulted, words, [] { simulate(misbehaving_model(Misdeed::ReadNowhere)); }));
  }
}

TEST(Qemu, ReportsAStatusAndEndsAHang) {
  EXPECT_TRUE(fails_with(ExitCode::Faulted, "step 0 (test::op, kernel misbehave): an index is out of range",
                         [] { simulate(misbehaving_model(Misdeed::Fail)); }));
  EXPECT_TRUE(fails_with(ExitCode::Faulted, "timed out",
                         [] { simulate(misbehaving_model(Misdeed::Hang), "cortex-m4", Seconds(0.3)); }));
}

TEST(Build, TheAuditCatchesHeliumInACortexM4Build) {
  const CompiledModel model = misbehaving_model(Misdeed::Spin, 1, "use_helium");
  EXPECT_TRUE(fails_with(ExitCode::ToolFailed, "Helium instruction ef22 0844 in ptekit_kernel_use_helium",
                         [&] { simulate(model, "cortex-m4"); }));
  EXPECT_TRUE(simulate(model, "cortex-m55").cost.has_value());
}

TEST(Host, GuardsTheArenaAndReportsAStatus) {
  run_on_host(misbehaving_model(Misdeed::WriteArena, kArenaBytes - 1), {{}});
  EXPECT_TRUE(
      fails_with(ExitCode::Faulted, "out of range", [] { run_on_host(misbehaving_model(Misdeed::Fail), {{}}); }));
#if !defined(__SANITIZE_ADDRESS__)  // which would end the test at the write itself
  for (const int32_t offset : {-1, kArenaBytes}) {
    EXPECT_TRUE(fails_with(ExitCode::Faulted, "outside the arena",
                           [&] { run_on_host(misbehaving_model(Misdeed::WriteArena, offset), {{}}); }));
  }
#endif
}

}  // namespace
}  // namespace ptekit
