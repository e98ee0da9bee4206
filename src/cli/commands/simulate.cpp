// ptekit simulate: the user's own firmware, with its console and its exit code.
#include "driver/simulate.h"

#include <cstdio>

#include "cli/subcommands.h"
#include "report/simulate_view.h"

namespace ptekit {

Action define_simulate(Command& command) {
  auto options = std::make_shared<SimulateOptions>();
  command.positional("ELF", options->elf, "Firmware that is linked for the board").required();
  command.option("--target", options->target, "The core or the NPU (default: the NPU of the firmware's models)")
      .value_name("CORE");
  command.option("--board", options->board, "A board that QEMU has, or a file that describes one").value_name("BOARD");
  command.option("--timeout", options->timeout, "End a run that takes longer (default: 300)").value_name("SECONDS");
  return [options](const Invocation& invocation) {
    std::string console;
    const SimulationReport report = simulate_file(*options, [&](std::string_view text) {
      if (invocation.json) {
        console += text;
      } else {
        fmt::print("{}", text);
        std::fflush(stdout);
      }
    });
    fmt::print(stderr, "{}", simulation_text(report));
    if (invocation.json) fmt::print("{}", simulation_json(report, console));
    return report.exit_code ? static_cast<ExitCode>(*report.exit_code) : ExitCode::Faulted;
  };
}

}  // namespace ptekit
