// The subcommands. Each is defined in a file of its name.
#pragma once

#include "cli/command.h"

namespace ptekit {

std::vector<Subcommand> all_subcommands();

Action define_inspect(Command& command);
Action define_size(Command& command);
Action define_diff(Command& command);

}  // namespace ptekit
