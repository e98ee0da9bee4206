#include "driver/run/run.h"

#include <algorithm>

#include "base/error.h"
#include "base/output.h"
#include "base/text.h"
#include "driver/run/intermediate_files.h"
#include "format/npy.h"

namespace ptekit {
namespace {

// An ELF that is given brings its own settings, and no argument may say otherwise.
Firmware open_given_firmware(const RunOptions& options) {
  Firmware firmware = open_firmware(options.elf);
  const BuildSettings& has = firmware.settings;
  if (!has.image_address) {
    bad_input("{} has its model linked in; build it with --pte-placement 0xADDR to run others", printable(options.elf));
  }
  ModelOptions model = options.model;
  if (model.target.empty()) model.target = has.target.name();
  if (model.board.empty()) model.board = has.board.name;
  BuildSettings wanted = options.runner.settings(model, model.choose_target());
  wanted.image_address = wanted.image_address.value_or(*has.image_address);
  for (const char* name : {"target", "board", "placement"}) {
    if (describe(has).at(name) == describe(wanted).at(name)) continue;
    bad_input("{} was built with {} {}, not {}; leave out that option, or build it again", printable(options.elf), name,
              printable(describe(has).at(name)), printable(describe(wanted).at(name)));
  }
  if (has.board.is_relinked && !wanted.board.is_relinked) {
    bad_input("{} is linked for QEMU; build it again {}", printable(options.elf),
              options.runner.probe ? "without --sim" : "with --sim " + options.runner.sim);
  }
  return firmware;
}

void check_same_memory_mode(const Firmware& firmware, const CompiledModel& model) {
  if (!model.npu || firmware.memory_mode == name_of(model.npu->mode)) return;
  bad_input("its memory mode is {}, but {} was built with {}; build a runner for this model", name_of(model.npu->mode),
            printable(firmware.path.string()), printable(firmware.memory_mode));
}

// --clock stands for the board's, at which the NPU keeps its own.
void apply_clock(const std::optional<std::string>& text, Board& board) {
  if (!text) return;
  board.clock = parse_frequency(*text);
  if (!board.clock) bad_input("--clock '{}': expected a frequency such as 120MHz", printable(*text));
}

void check_can_be_timed(const RunOptions& options, const Budget& budget, const BuildSettings& settings) {
  if (!budget.limits_time()) return;
  if (options.runner.debug.wants_debugger()) {
    bad_input(
        "a run under a debugger is not timed; leave out --gdb, or --max-cycles, --max-latency and --max-instructions");
  }
  if (settings.target.is_host() || options.runner.sim != "qemu") {
    bad_input("--max-cycles, --max-latency and --max-instructions need a timed run; use a Cortex-M or an NPU, on QEMU");
  }
  if (budget.latency && !settings.board.clock) {
    bad_input("--max-latency needs the clock; give --clock, such as 120MHz, or a --board that has one");
  }
}

}  // namespace

Seconds RunOptions::time_limit() const {
  const Seconds limit(timeout.value_or(kDefaultTimeout.count()));
  if (!(limit.count() > 0)) bad_input("--timeout takes a number of seconds above 0, not {}", limit.count());
  return limit;
}

void RunOptions::write_outputs(const std::vector<CheckedCall>& calls) const {
  if (output.empty()) return;
  FileSet files;
  for (size_t k = 0; k < calls.size(); ++k) {
    const std::string prefix = calls.size() > 1 ? fmt::format("call{}.", k) : "";
    const std::vector<Array>& outputs = calls[k].result.outputs;
    for (size_t i = 0; i < outputs.size(); ++i) {
      files[fmt::format("{}out{}.npy", prefix, i)] = text_of(encode_npy(outputs[i]));
    }
  }
  OutputFolder::for_results(output, "run").write(files);
}

RunReport perform_run(const RunOptions& options, const Listener& listener) {
  const Seconds timeout = options.time_limit();
  const Budget budget = options.budget.parse();
  std::optional<Firmware> firmware;
  if (!options.elf.empty()) firmware = open_given_firmware(options);
  BuildSettings settings =
      firmware ? firmware->settings : options.runner.settings(options.model, options.model.choose_target());
  apply_clock(options.clock, settings.board);
  check_can_be_timed(options, budget, settings);
  const auto workload = options.runner.prepare(options.model, options.tensors.request(options.model.exporting),
                                               settings, budget.ram, firmware, listener);

  std::vector<CallResult> results = concerning(printable(options.model.model), [&] {
    if (!options.elf.empty()) check_same_memory_mode(*firmware, workload->model);
    return options.runner.simulate(*workload, settings, firmware, timeout);
  });
  std::vector<BudgetCheck> budgets = check_budget(budget, workload->model, firmware, results, settings.board.clock);
  RunReport report{settings.target,
                   workload,
                   std::move(firmware),
                   check_calls(workload->model, workload->calls, std::move(results), options.runner.tolerance),
                   workload->source,
                   workload->exported,
                   settings.target.is_host() ? "host"
                   : options.runner.probe    ? "probe"
                                             : options.runner.sim,
                   std::move(budgets)};
  report.timing = timing_basis_of(settings);
  report.lists_steps = options.runner.trace;
  report.raw_files = workload->raw_files;
  if (const auto& folder = options.runner.debug.dump_folder) report.intermediates = index_of_intermediates(*folder);
  options.write_outputs(report.calls);
  return report;
}

}  // namespace ptekit
