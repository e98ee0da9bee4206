#include "cli/subcommands.h"

namespace ptekit {

Action define_simulate(Command&) {
  return [](const Invocation&) { return ExitCode::Unsupported; };
}

}  // namespace ptekit
