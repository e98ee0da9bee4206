// ptekit evaluate: a model's accuracy on a data set.
#include "base/output.h"
#include "base/parallel.h"
#include "base/text.h"
#include "cli/batch/batch.h"
#include "cli/batch/jobs.h"
#include "cli/flags/model.h"
#include "cli/flags/run.h"
#include "cli/flags/tensors.h"
#include "cli/print.h"
#include "cli/subcommands.h"
#include "driver/evaluate/for_python.h"
#include "report/evaluate/views.h"

namespace ptekit {
namespace {

const OutputKind kMatrixOutput = {"--html", "HTML page", {".html", ".htm"}, "<!DOCTYPE html"};

struct EvaluateArguments {
  EvaluateOptions options;
  std::optional<std::string> html;
  bool serves = false;
  std::string convert_to;
};

void declare_data_set(Command& command, EvaluateOptions& options) {
  command.option("--samples", options.samples, "A stacked .npy or .npz, a CSV, a WAV or a folder; once for each input")
      .value_name("PATH");
  command
      .option("--labels", options.labels, "A .npy, CSV or text file, or FILE.csv:COLUMN (default: the folders' names)")
      .value_name("PATH");
  command.option("--classes", options.classes, "Their names in the model's order, with commas or in a file")
      .value_name("NAMES");
  command.flag("--stream", options.stream, "Keep the model's state from one sample to the next");
  declare_real_values(command, options.model.exporting);
}

void declare_scoring(Command& command, EvaluateOptions& options) {
  command.option("--reference", options.reference, "Compare with this model, or with a .npy of its outputs")
      .value_name("FILE");
  command.flag("--no-reference", options.no_reference, "Do not compare a PyTorch model with its float form");
  command.option("--output-index", options.output_index, "The output to judge (default: 0)").value_name("N");
  command.option("--top-k", options.top_k, "Also count a label among this many best scores (default: 5)")
      .value_name("K");
  command.option("--threshold", options.threshold, "A single score above this is class 1 (default: 0.5)")
      .value_name("X");
  command.option("--min-accuracy", options.min_accuracy, "Fail if top-1 is lower, such as 0.95 or 95%")
      .value_name("SHARE");
}

// Natively on every processor, unless a flag says where.
void choose_where_to_run(EvaluateOptions& options, const Syntax& syntax) {
  const auto has = [&](const char* flag) { return !syntax.given(flag).empty(); };
  const bool names_simulator = has("--sim") && options.runner.sim != "host";
  if (!has("--target") && !has("--board") && !has("--probe") && !names_simulator) options.model.target = "host";
  options.threads = parse_count(join(syntax.given("--jobs"))).value_or(usable_processors());
}

ExitCode evaluate_model(EvaluateArguments arguments, const Invocation& invocation) {
  EvaluateOptions& options = arguments.options;
  choose_where_to_run(options, invocation.syntax);
  if (arguments.serves) serve_calls(options, printing_listener());
  if (!arguments.convert_to.empty()) convert_samples(options, options.model.model, arguments.convert_to);
  if (arguments.serves || !arguments.convert_to.empty()) return ExitCode::Ok;

  if (arguments.html) check_output(*arguments.html, kMatrixOutput);
  const EvaluationReport report = perform_evaluation(options, printing_listener(), evaluation_progress());
  if (arguments.html) write_output(*arguments.html, kMatrixOutput, bytes_of(evaluation_html(report)));
  fmt::print("{}", invocation.json ? evaluation_json(report) : evaluation_text(report, Style::for_standard_output()));
  return report.status() == "fail" ? ExitCode::Differs : ExitCode::Ok;
}

}  // namespace

Action define_evaluate(Command& command) {
  auto arguments = std::make_shared<EvaluateArguments>();
  EvaluateOptions& options = arguments->options;
  declare_model(command, options.model);
  declare_data_set(command, options);
  declare_scoring(command, options);
  command.option("--html", arguments->html, "Write a page with the confusion matrix").value_name("FILE");
  command.option("--timeout", options.timeout, "End a call that takes longer (default: 300)").value_name("SECONDS");
  options.runner.sim = "qemu";
  declare_runner(command, options.runner);
  command.flag("--serve", arguments->serves, "Make calls for the Python module").hidden();
  command.option("--convert-to", arguments->convert_to, "Read samples for the exporter, like the arrays in MODEL")
      .hidden();

  const Action batches = add_batches(
      command, [arguments](const Invocation& invocation) { return evaluate_model(*arguments, invocation); });
  return [arguments, batches](const Invocation& invocation) {
    if (arguments->html && names_several(invocation.syntax)) {
      bad_input("--html is for one model on one target; leave it out, or evaluate that model alone");
    }
    return batches(invocation);
  };
}

}  // namespace ptekit
