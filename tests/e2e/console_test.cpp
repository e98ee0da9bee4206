#include "e2e/drive.h"

namespace ptekit::testing {
namespace {

// The firmware halts after its last byte, so the simulator is ended as soon as that has been seen.
constexpr const char* kRunUntilLastByte = R"sh(
qemu-system-arm -M mps3-an547 -nodefaults -display none -serial file:console -kernel "$0" &
until grep -qs "$(printf '\004')" console; do kill -0 $! && sleep 0.05 || exit 1; done
kill $! && cat console
)sh";

TEST(Console, TakesTheVerdictWhenNothingAnswersSemihosting) {
  const TemporaryFolder folder;
  const Json built = report_of(Words{"build", small_bundle(), "--target", "cortex-m4"} + in_shared_root());
  const ProcessResult run =
      run_process({"timeout", "60", "sh", "-c", kRunUntilLastByte, built.at("elf")}, {.folder = folder.path()});
  EXPECT_THAT(run.output, ::testing::StartsWith("TEST: BundleIO index[0] Test_result: PASS\r\n"));
  EXPECT_THAT(run.output, ::testing::EndsWith("PASS\r\n\4"));
}

}  // namespace
}  // namespace ptekit::testing
