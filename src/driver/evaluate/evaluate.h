// A model's accuracy on a data set.
#pragma once

#include "driver/evaluate/answers.h"
#include "driver/evaluate/scores.h"

namespace ptekit {

struct EvaluateOptions {
  ModelOptions model;
  RunnerOptions runner;
  std::vector<std::string> samples;
  std::string labels;
  std::string classes;
  std::string reference;  // a model, or a .npy of its outputs
  bool no_reference = false;
  bool stream = false;
  std::optional<std::string> output_index;
  std::optional<std::string> top_k;
  std::optional<double> threshold;
  std::optional<std::string> min_accuracy;
  std::optional<double> timeout;
  size_t threads = 1;

  Seconds time_limit() const;

  // Exports the model if need be, and compiles it.
  Subject prepare(const Listener& listener) const;
};

// Against the labels. A classifier has the first, and a regression the second.
struct Scores {
  std::optional<ClassScores> classes;
  std::optional<ErrorScores> errors;
};

// A sample to which the model and the reference give different classes.
struct Flip {
  size_t sample = 0;
  std::string name;
  std::optional<size_t> label;
  size_t predicted = 0;
  size_t by_reference = 0;
};

struct ReferenceReport {
  std::string name;
  Scores scores;
  ErrorScores distance;  // of the model's output from this one's
  uint64_t flipped = 0;
  uint64_t lost = 0;  // of those, where only the reference is right
  uint64_t gained = 0;
  std::vector<Flip> first_flips;
};

struct EvaluationReport {
  std::string model;
  Target target;
  std::optional<Exported> exported;
  std::vector<Finding> findings;
  uint64_t samples = 0;
  double seconds = 0;
  std::vector<std::string> class_names;  // none for a regression
  ClassRule rule;
  Scores scores;
  std::optional<ReferenceReport> reference;
  std::optional<double> clipped;  // the share of input values, where real ones were quantised
  std::optional<double> min_accuracy;

  double share(uint64_t count) const { return static_cast<double>(count) / static_cast<double>(samples); }

  // "ran" without a budget, else "pass" or "fail".
  std::string_view status() const;
};

EvaluationReport perform_evaluation(const EvaluateOptions& options, const Listener& listener,
                                    const std::function<void(size_t done, size_t total)>& progress);

}  // namespace ptekit
