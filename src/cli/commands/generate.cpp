// ptekit generate: a library for the user's own firmware.
#include "driver/generate/generate.h"

#include "cli/flags/model.h"
#include "cli/flags/run.h"
#include "cli/print.h"
#include "cli/subcommands.h"
#include "report/generate_view.h"

namespace ptekit {
namespace {

void declare_self_test(Command& command, SelfTestOptions& options) {
  command.flag("--self-test", options.wanted, "Add NAME_self_test(), which checks a known input on the device");
  command.option("--input", options.inputs, "The self-test's input (default: a bundle's first case, else a pattern)")
      .value_name("FILE");
  command.option("--expect", options.expected, "Its expected output, within --atol and --rtol (default: the host's)")
      .value_name("FILE");
}

}  // namespace

Action define_generate(Command& command) {
  auto options = std::make_shared<GenerateOptions>();
  auto for_runner = std::make_shared<bool>();
  declare_model(command, options->model);
  command.option("--output", options->output, "The folder to write").value_name("DIR").required();
  command.option("--name", options->name, "Starts the names of the header and its identifiers").value_name("NAME");
  command.option("--format", options->format, "Add this ecosystem's manifest")
      .one_of({"plain", "zephyr", "cmsis", "arduino"});
  command
      .option("--npu-driver", options->npu_driver, "Drive an Ethos-U directly, or through Arm's driver in the firmware")
      .one_of({"built-in", "arm"});
  command
      .option("--section", options->sections,
              "Put image, arena, arena2, arena3, state, npu-scratch, fast-scratch or self-test in a linker section")
      .value_name("PART=SECTION");
  command.option("--max-ram", options->budget.ram, "Plan for at most this much arena, stack and static data")
      .value_name("SIZE");
  declare_self_test(command, options->self_test);
  command.flag("--runner", *for_runner, "Write what the runner's CMake project needs").hidden();
  options->runner.sim.clear();
  // Only the runner's CMake project gives these.
  for (Option setting : declare_build_settings(command, options->runner)) setting.hidden();
  declare_tolerance(command, options->runner.tolerance);
  return [options, for_runner](const Invocation& invocation) {
    if (*for_runner) {
      generate_for_runner(*options, printing_listener());
    } else {
      const LibraryReport report = generate_model(*options, printing_listener());
      fmt::print(stderr, "{}", library_warnings(report));
      fmt::print("{}", invocation.json ? library_report_json(report)
                                       : library_report_text(report, Style::for_standard_output()));
    }
    return ExitCode::Ok;
  };
}

}  // namespace ptekit
