// The subcommands. Each is defined in a file of its name.
#pragma once

#include "cli/command.h"

namespace ptekit {

std::vector<Subcommand> all_subcommands();

Action define_profile(Command& command);
Action define_run(Command& command);
Action define_evaluate(Command& command);
Action define_simulate(Command& command);
Action define_build(Command& command);
Action define_generate(Command& command);
Action define_audit(Command& command);
Action define_targets(Command& command);
Action define_operators(Command& command);

Action define_export(Command& command);
Action define_replay_npu(Command& command);

Action define_inspect(Command& command);
Action define_size(Command& command);
Action define_diff(Command& command);
Action define_check(Command& command);

Action define_doctor(Command& command);
Action define_complete(Command& command);
Action define_man_page(Command& command);

}  // namespace ptekit
