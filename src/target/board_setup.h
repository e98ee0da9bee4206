// The keys of a board file that lead from reset to the runner: the boot header, the set-up and the console.
#pragma once

#include "target/board.h"
#include "target/board_table.h"

namespace ptekit {

void read_board_setup(const BoardTable& file, Board& board);

}  // namespace ptekit
