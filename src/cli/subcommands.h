// The subcommands. Each is defined in a file of its name.
#pragma once

#include "cli/command.h"

namespace ptekit {

std::vector<Subcommand> all_subcommands();

Action define_inspect(Command& command);

}  // namespace ptekit
