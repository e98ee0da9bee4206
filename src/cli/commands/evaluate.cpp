#include "cli/subcommands.h"

namespace ptekit {

Action define_evaluate(Command&) {
  return [](const Invocation&) { return ExitCode::Unsupported; };
}

}  // namespace ptekit
