#include "driver/evaluate/evaluate.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "format/labels.h"
#include "format/quantized_values.h"

namespace ptekit {
namespace {

constexpr size_t kListedFlips = 1000;
constexpr size_t kUsualTopK = 5;
constexpr double kHarmfulClipping = 0.01;

std::optional<double> parse_min_accuracy(const std::optional<std::string>& text) {
  if (!text) return std::nullopt;
  const bool is_percent = text->ends_with('%');
  const double share =
      parse_csv_number(text->substr(0, text->size() - (is_percent ? 1 : 0))).value_or(-1) / (is_percent ? 100 : 1);
  if (!(share >= 0 && share <= 1))
    bad_input("--min-accuracy '{}': expected a share such as 0.95 or 95%", printable(*text));
  return share;
}

size_t parse_between(const char* flag, const std::string& text, size_t lowest, size_t highest) {
  const std::optional<uint64_t> number = parse_count(text);
  if (!number || *number < lowest || *number > highest) {
    bad_input("{} '{}': for this model, expected a whole number from {} to {}", flag, printable(text), lowest, highest);
  }
  return *number;
}

// So that a slip in a name is told before an export takes its time.
void check_files_exist(const EvaluateOptions& options) {
  if (options.samples.empty()) bad_input("name the data set with --samples; see 'ptekit evaluate --help'");
  std::vector<std::string> paths = options.samples;
  if (!options.labels.empty()) paths.push_back(options.labels);
  for (const std::string& given : paths) {
    const Path path = split_path_and_part(given).path;
    if (!exists(path)) bad_input("{}: there is no such file or folder", printable(path.string()));
  }
}

bool names_outputs(const std::string& reference) {
  const Path extension = Path(split_path_and_part(reference).path).extension();
  return extension == ".npy" || extension == ".npz";
}

// The same model in float, or the one that --reference names.
EvaluateOptions options_of_reference(const EvaluateOptions& options) {
  EvaluateOptions reference{.output_index = options.output_index};
  reference.runner.build_root = options.runner.build_root;
  ModelOptions& model = reference.model;
  model.model = options.reference.empty() ? options.model.model : options.reference;
  model.target = "host";
  model.method = options.model.method;
  model.zero_state = options.model.zero_state;
  if (is_pytorch_model(model.model)) {
    const ExportRequest& given = options.model.exporting.given;
    model.exporting.keep_float = true;
    model.exporting.given = {.example_input = given.example_input, .python = given.python, .force = given.force};
  } else {
    model.input_shapes = options.model.input_shapes;
  }
  return reference;
}

class Evaluation {
 public:
  Evaluation(const EvaluateOptions& options, const Listener& listener)
      : options_(options), listener_(listener), subject_(options.prepare(listener)), set_(data_set_request()) {
    report_ = {.model = options.model.model,
               .target = subject_.settings.target,
               .exported = subject_.prepared.exported,
               .findings = subject_.prepared.findings,
               .samples = set_.size(),
               .min_accuracy = parse_min_accuracy(options.min_accuracy)};
    warn("partial_call", set_.remark());
    try_first_sample();
    read_labels();
    find_reference();
    if (!labels_ && !report_.reference) {
      bad_input(
          "there is nothing to compare with; give --labels or --reference, or a folder with a folder for each class");
    }
    if (report_.min_accuracy && !report_.scores.classes) {
      bad_input("--min-accuracy needs a class for each sample, and {}",
                labels_ ? "the labels are the values of a regression" : "there are no labels; give --labels");
    }
  }

  EvaluationReport run(const std::function<void(size_t, size_t)>& progress) {
    const auto start = std::chrono::steady_clock::now();
    const AnswerRequest request{&subject_,
                                reference_ ? &*reference_ : nullptr,
                                preprocessing(),
                                options_.stream,
                                options_.runner.probe ? 1 : options_.threads,  // a board takes one batch at a time
                                options_.time_limit(),
                                progress,
                                options_.runner.sim == "qemu" && !options_.runner.probe};
    for_each_answer(set_, request, [&](size_t sample, const Answer& answer) { count(sample, answer); });
    report_.seconds = Seconds(std::chrono::steady_clock::now() - start).count();
    if (real_inputs_ > 0) report_.clipped = static_cast<double>(clipped_inputs_) / static_cast<double>(real_inputs_);
    if (const double clipped = report_.clipped.value_or(0); clipped > kHarmfulClipping) {
      warn("clipped_input",
           fmt::format("{:.1f}% of the input values lie outside the quantised range; scale the samples "
                       "as in the calibration, or calibrate on some like them",
                       100 * clipped));
    }
    return report_;
  }

 private:
  DataSetRequest data_set_request() const {
    DataSetRequest request{.paths = options_.samples,
                           .labels = options_.labels,
                           .joins_recordings = subject_.has_state() && !options_.stream};
    for (const Port& port : free_inputs(subject_.entry())) request.shapes.push_back(port.type.shape);
    return request;
  }

  Preprocessing preprocessing() const { return options_.model.exporting.preprocessing_for(set_.has_pictures()); }

  // A stack of the wrong shape counts as one sample, and the labels would get the blame.
  void try_first_sample() const {
    const std::vector<TensorFile> files = DataSet::Reader(set_).at(0).calls[0];
    const std::vector<Port> ports = free_inputs(subject_.entry());
    for (size_t i = 0; i < ports.size(); ++i)
      read_input(files[i], ports[i].type, ports[i].quantization, preprocessing());
  }

  int64_t output_size() const { return subject_.output_port().type.elements(); }

  void warn(const std::string& kind, const std::string& message) {
    if (message.empty() || std::ranges::count(report_.findings, kind, &Finding::kind) > 0) return;
    listener_.found(report_.findings.emplace_back(Finding{Severity::Warning, kind, message}));
  }

  void read_labels() {
    const Port& port = subject_.output_port();
    ClassRule& rule = report_.rule;
    rule.output_is_index = output_size() == 1 && !is_float(port.type.dtype) && !port.quantization;
    std::vector<std::string> names = read_class_names(options_.classes);
    if (!options_.labels.empty() || has_class_folders(set_)) {
      const Labels& labels =
          labels_.emplace(set_, LabelRequest{options_.labels, names, output_size(), rule.output_is_index});
      names = labels.classes();
      report_.scores = names.empty() ? Scores{.errors = ErrorScores()} : Scores{.classes = ClassScores()};
    } else if (output_size() > 1 && std::ranges::count(port.type.shape, output_size()) == 1) {
      for (int64_t i = std::ssize(names); i < output_size(); ++i) names.push_back(std::to_string(i));
    }
    rule.classes = names.size();
    report_.class_names = std::move(names);
    if (options_.top_k && rule.classes == 0) bad_input("--top-k is for a classifier, and this is a regression");
    rule.top_k = options_.top_k ? parse_between("--top-k", *options_.top_k, 1, output_size())
                                : std::clamp<size_t>(output_size() - 1, 1, kUsualTopK);
    if (options_.threshold && !has_single_score())
      bad_input("--threshold is for one score, and labels that are 0 or 1");
    rule.threshold = options_.threshold.value_or(rule.threshold);
  }

  bool has_single_score() const {
    return report_.rule.classes > 0 && output_size() == 1 && !report_.rule.output_is_index;
  }

  void find_reference() {
    const std::string& named = options_.reference;
    const bool has_float_form = report_.exported && report_.exported->quantized;
    if (options_.no_reference && !named.empty()) bad_input("give --reference or --no-reference, not both");
    if (named.empty() && (options_.no_reference || !has_float_form)) return;
    if (names_outputs(named)) {
      open_reference_outputs();
    } else if (!prepare_reference()) {
      return;
    }
    report_.reference = {named.empty() ? "float" : named, report_.scores};
  }

  void open_reference_outputs() {
    const std::vector<TensorFile> files = open_tensor_files({options_.reference});
    const StoredArray outputs = concerning(files[0].name, [&] { return open_npy(files[0].content); });
    const auto samples = static_cast<int64_t>(set_.size());
    const TensorType& type = outputs.type;
    if (files.size() != 1 || type.shape.empty() || type.shape[0] != samples ||
        type.elements() != samples * output_size()) {
      bad_input("{}: holds {}, but --reference needs one array with {} value(s) for each of {} samples", files[0].name,
                to_string(type), output_size(), samples);
    }
    reference_outputs_ = outputs;
  }

  bool prepare_reference() try {
    reference_options_ = options_of_reference(options_);
    const Subject& reference =
        reference_.emplace(reference_options_.prepare({[](const Exported&) {}, listener_.found}));
    if (reference.output_port().type.elements() != output_size() ||
        free_inputs(reference.entry()).size() != free_inputs(subject_.entry()).size()) {
      bad_input("{}: the reference gives {} from {} input(s), and the model {} from {}; they must agree",
                printable(reference_options_.model.model), to_string(reference.output_port().type),
                free_inputs(reference.entry()).size(), to_string(subject_.output_port().type),
                free_inputs(subject_.entry()).size());
    }
    // A program that came quantised has no float form.
    if (options_.reference.empty() && reference.prepared.exported && reference.prepared.exported->quantized)
      reference_.reset();
    return reference_.has_value();
  } catch (const Error& error) {
    if (!options_.reference.empty()) throw;
    warn("no_reference", fmt::format("the float model is left out: {}", error.what()));
    reference_.reset();
    return false;
  }

  void score(Scores& scores, size_t sample, const std::vector<double>& output) const {
    if (labels_ && scores.classes) scores.classes->add(report_.rule, output, labels_->class_of(sample));
    if (labels_ && scores.errors) scores.errors->add(output, labels_->values_of(sample));
  }

  void count(size_t sample, const Answer& answer) {
    real_inputs_ += answer.real_inputs;
    clipped_inputs_ += answer.clipped_inputs;
    warn("doubtful_input", answer.doubt);
    if (!std::ranges::all_of(answer.output, [](double value) { return std::isfinite(value); })) {
      warn("not_finite", answer.name + ": the output has NaN or infinity");
    }
    if (has_single_score() && !options_.threshold && (answer.output[0] < 0 || answer.output[0] > 1)) {
      warn("not_a_probability",
           "a score above 0.5 counts as class 1, but these leave 0 to 1; for a logit, give --threshold 0");
    }
    score(report_.scores, sample, answer.output);
    if (report_.reference) compare(sample, answer, *report_.reference);
  }

  void compare(size_t sample, const Answer& answer, ReferenceReport& reference) const {
    const std::vector<double> wanted = reference_outputs_
                                           ? real_values(reference_outputs_->rows(static_cast<int64_t>(sample), 1),
                                                         subject_.output_port().quantization)
                                           : answer.reference;
    score(reference.scores, sample, wanted);
    reference.distance.add(answer.output, wanted);
    if (report_.rule.classes == 0) return;
    const Flip flip{sample, answer.name, labels_ ? std::optional(labels_->class_of(sample)) : std::nullopt,
                    report_.rule.predicted(answer.output), report_.rule.predicted(wanted)};
    if (flip.predicted == flip.by_reference) return;
    if (reference.flipped++ < kListedFlips) reference.first_flips.push_back(flip);
    if (flip.label == flip.by_reference) ++reference.lost;
    if (flip.label == flip.predicted) ++reference.gained;
  }

  const EvaluateOptions& options_;
  const Listener& listener_;
  Subject subject_;
  DataSet set_;
  std::optional<Labels> labels_;
  EvaluateOptions reference_options_;
  std::optional<Subject> reference_;
  std::optional<StoredArray> reference_outputs_;
  int64_t real_inputs_ = 0;
  int64_t clipped_inputs_ = 0;
  EvaluationReport report_;
};

}  // namespace

Seconds EvaluateOptions::time_limit() const {
  const Seconds limit(timeout.value_or(kDefaultTimeout.count()));
  if (!(limit.count() > 0)) bad_input("--timeout takes a number of seconds above 0, not {}", limit.count());
  return limit;
}

Subject EvaluateOptions::prepare(const Listener& listener) const {
  Subject subject{&runner, runner.settings(model, model.choose_target())};
  subject.prepared =
      model.prepare(subject.settings.target, runner.request(Purpose::Evaluate), runner.build_root, listener);
  const size_t outputs = subject.entry().outputs.size();
  if (outputs == 0) bad_input("{}: has no output", printable(model.model));
  if (output_index) subject.output = parse_between("--output-index", *output_index, 0, outputs - 1);
  if (subject.output_port().type.elements() == 0)
    bad_input("{}: output {} is empty", printable(model.model), subject.output);
  return subject;
}

std::string_view EvaluationReport::status() const {
  if (!min_accuracy || !scores.classes) return "ran";
  constexpr double kRounding = 1e-12;  // of a percentage
  return share(scores.classes->correct) + kRounding >= *min_accuracy ? "pass" : "fail";
}

EvaluationReport perform_evaluation(const EvaluateOptions& options, const Listener& listener,
                                    const std::function<void(size_t, size_t)>& progress) {
  parse_min_accuracy(options.min_accuracy);
  check_files_exist(options);
  return Evaluation(options, listener).run(progress);
}

}  // namespace ptekit
