#include <gmock/gmock.h>

#include "support/errors.h"
#include "target/board.h"

namespace ptekit {
namespace {

Board with_setup_keys(const std::string& keys) {
  return parse_board(R"(core = "cortex-m4"
memory.flash = { address = 0x08000100, size = "512K" }
memory.ram = { address = 0x20000000, size = "64K" }
)" + keys);
}

TEST(BoardSetup, AConditionSkipsAllThatItHolds) {
  const Board board = with_setup_keys(R"(setup.steps = [
  { address = 0x40000000, when = 1, then = [{ delay = 5 }, { address = 0x40000000, when = 2, then = [{ delay = 6 }] }] },
  { address = 0x40000002, bits = 16, until = 3 },
])");
  ASSERT_EQ(board.setup.size(), 5);
  EXPECT_EQ(board.setup[0].skipped, 3);
  EXPECT_EQ(board.setup[2].skipped, 1);
  EXPECT_EQ(board.setup[4].mask, 0xffff);
}

TEST(BoardSetup, MistakesAreNamed) {
  for (const auto& [keys, cause] : std::vector<std::pair<std::string, std::string>>{
           {"setup.steps = 3", "setup.steps: must be a list"},
           {"setup.steps = [3]", "must be a table"},
           {"setup.steps = [{ address = 0x40000000 }]", "line 4: setup.steps.value: missing"},
           {"setup.steps = [{ address = 0x40000000, value = 1, until = 1 }]", "value: unknown key"},
           {"setup.steps = [{ address = 0x40000002, value = 1 }]", "must be a multiple of 4"},
           {"setup.steps = [{ address = 0x40000000, bits = 12, value = 1 }]", "must be 8, 16 or 32"},
           {"setup.steps = [{ address = 0x40000000, bits = 8, value = 256 }]", "has bits outside 0xff"},
           {"setup.steps = [{ address = 0x40000000, mask = 2, until = 1 }]", "has bits outside 0x2"},
           {"setup.steps = [{ address = 0x40000000, mask = 0, value = 0 }]", "mask: must be from 1"},
           {"setup.steps = [{ address = 0x40000000, when = 1 }]", "then: missing"},
           {"setup.source = 'init.rs'", "ends with one of .c"},
           {"boot.header = 'rp2041'", "must be rp2040"},
           {"boot.header = 'rp2040'", "flash starts at 0x08000100"},
           {"console = { data = 0x40000000, pointer = 0x40000004, send = [] }", "takes the place of data"},
           {"console = { data = 0x40000000 }", "status: missing"}}) {
    EXPECT_TRUE(testing::fails_with(ExitCode::BadInput, cause, [&keys = keys] { with_setup_keys(keys); })) << keys;
  }
}

TEST(BoardSetup, AStandInRunsNoneOfIt) {
  const Board board = as_qemu_has_it(
      with_setup_keys("setup = { steps = [{ delay = 1 }], source = 'init.c', cycle_counter = 0x40000024 }"));
  EXPECT_TRUE(board.setup.empty());
  EXPECT_TRUE(board.setup_source.empty());
  EXPECT_EQ(board.cycle_counter, 0);
}

TEST(BoardSetup, EveryShippedBoardHasAConsoleOrSaysThatItDoesNotBoot) {
  for (const std::string& name : shipped_board_names()) {
    const Board board = load_board(name);
    EXPECT_NE(board.console.has_value(), board.note.find("do not boot") != std::string::npos) << name;
  }
}

}  // namespace
}  // namespace ptekit
