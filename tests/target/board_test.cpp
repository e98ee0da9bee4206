#include "target/board.h"

#include "support/errors.h"

namespace ptekit {
namespace {

using testing::fails_with;

constexpr std::string_view kSmallBoard = R"(version = 1
core = "cortex-m4+nofp"
[[memory]]
name = "flash"
address = 0x08000000
size = "512K"
writable = false
[[memory]]
name = "ram"
address = 0x20000000
size = 0x10000
[placement]
code = "flash"
model = "flash"
data = "ram"
arena = ["ram"]
)";

Board load_edited(std::string_view from, std::string_view to) {
  std::string text(kSmallBoard);
  text.replace(text.find(from), from.size(), to);
  const TemporaryFolder folder;
  write_file(folder.path() / "board.toml", bytes_of(text));
  return load_board(folder.path() / "board.toml");
}

TEST(Board, ReadsAFile) {
  const Board board = load_edited("version = 1\n", "\xef\xbb\xbfversion = 1\r\n");
  EXPECT_EQ(board.target.name(), "cortex-m4+nofp");
  EXPECT_EQ(board.memory("flash").end(), 0x08080000U);
  EXPECT_EQ(board.memory("ram").size, 65536U);
  EXPECT_EQ(board.model_memories, std::vector<std::string>{"flash"});
}

TEST(Board, NamesTheKeyAndTheLineOfAMistake) {
  const auto refuses = [](std::string_view from, std::string_view to, std::string_view words) {
    return fails_with(ExitCode::BadInput, words, [&] { load_edited(from, to); });
  };
  EXPECT_TRUE(refuses("\"512K\"", "\"big\"", "line 6: memory.size"));
  EXPECT_TRUE(refuses("0x10000\n", "-1\n", "line 11: memory.size"));
  EXPECT_TRUE(refuses("writable", "writeable", "line 7: memory.writeable: unknown key"));
  EXPECT_TRUE(refuses("0x20000000", "0x08001000", "overlaps flash"));
  EXPECT_TRUE(refuses("\"ram\"\naddress", "\"ram } evil\"\naddress", "line 9: memory.name"));
  EXPECT_TRUE(refuses("data = \"ram\"", "data = \"flash\"", "line 15: placement.data: flash is not writable"));
  EXPECT_TRUE(refuses("[\"ram\"]", "[\"sram\"]", "no memory is named 'sram'"));
  EXPECT_TRUE(refuses("[\"ram\"]", "[]", "line 16: placement.arena"));
  EXPECT_TRUE(refuses("cortex-m4", "cortex-a7", "line 2: core"));
  EXPECT_TRUE(refuses("version = 1", "version = 2\nnews = 1", "version 2"));
  EXPECT_TRUE(refuses("[placement]", "[placement", "line 12"));
}

TEST(Board, RunsOnlyTargetsThatItsCoreCovers) {
  for (const Core& core : all_cores()) check_board_runs(load_board("mps3-an547"), parse_target(core.name));
  check_board_runs(load_board("mps2-an386"), parse_target("cortex-m0plus"));
  EXPECT_TRUE(fails_with(ExitCode::BadInput, "Helium",
                         [] { check_board_runs(load_board("mps2-an505"), parse_target("cortex-m55")); }));
  EXPECT_TRUE(fails_with(ExitCode::BadInput, "microbit", [] { load_board("nucleo"); }));
}

}  // namespace
}  // namespace ptekit
