#include "e2e/drive.h"

namespace ptekit::testing {
namespace {

// The firmware halts after its last words, so the simulator is ended as soon as those have been seen.
constexpr const char* kRunUntilSeen = R"sh(
qemu-system-arm -M "$1" $3 -nodefaults -display none -serial file:console -kernel "$0" &
until grep -qs "$2" console; do kill -0 $! && sleep 0.02 || exit 1; done
kill $! && cat console
)sh";

std::string console_of(const std::string& board, const std::string& target, const std::string& last,
                       const std::string& options = "") {
  const TemporaryFolder folder;
  const Json built = report_of(Words{"build", small_bundle(), "--board", board, "--target", target} + in_shared_root());
  return run_process({"timeout", "60", "sh", "-c", kRunUntilSeen, built.at("elf"), board, last, options},
                     {.folder = folder.path()})
      .output;
}

TEST(Console, TakesTheVerdictWhenNothingAnswersSemihosting) {
  const std::string text = console_of("mps3-an547", "cortex-m4", "\4");
  EXPECT_THAT(text, ::testing::StartsWith("TEST: BundleIO index[0] Test_result: PASS\r\n"));
  EXPECT_THAT(text, ::testing::EndsWith("PASS\r\n\4"));
}

TEST(Console, EachOfQemusBoardsHasOne) {
  const std::string last = "index.2. Test_result: ....";
  for (const char* board : {"mps2-an385", "mps2-an386", "mps2-an500", "mps2-an505", "netduinoplus2"}) {
    EXPECT_THAT(console_of(board, "cortex-m0plus", last), HasSubstr("index[2] Test_result: PASS")) << board;
  }
  EXPECT_THAT(console_of("microbit", "cortex-m0plus", last, "-global nrf51-soc.sram-size=4194304"),
              HasSubstr("index[2] Test_result: PASS"));
}

}  // namespace
}  // namespace ptekit::testing
