#include "driver/evaluate/scores.h"

#include <algorithm>
#include <cmath>

namespace ptekit {
namespace {

double rank_of_score(double score) { return std::isnan(score) ? -HUGE_VAL : score; }

}  // namespace

size_t ClassRule::predicted(std::span<const double> output) const {
  if (output_is_index) {
    return output[0] >= 0 && output[0] < static_cast<double>(classes) ? static_cast<size_t>(output[0]) : classes;
  }
  if (output.size() == 1) return output[0] > threshold ? 1 : 0;
  return std::ranges::max_element(output, {}, rank_of_score) - output.begin();
}

bool ClassRule::is_in_top_k(std::span<const double> output, size_t label) const {
  if (output.size() == 1) return predicted(output) == label;
  const double own = rank_of_score(output[label]);
  size_t ahead = 0;
  for (size_t i = 0; i < output.size(); ++i) {
    const double other = rank_of_score(output[i]);
    if (other > own || (other == own && i < label)) ++ahead;
  }
  return ahead < top_k;
}

void ClassScores::add(const ClassRule& rule, std::span<const double> output, size_t label) {
  const size_t predicted = rule.predicted(output);
  ++confusion[{label, predicted}];
  if (predicted == label) ++correct;
  if (rule.is_in_top_k(output, label)) ++correct_in_top_k;
}

uint64_t ClassScores::count(size_t label, size_t predicted) const {
  const auto found = confusion.find({label, predicted});
  return found != confusion.end() ? found->second : 0;
}

uint64_t ClassScores::samples_of(size_t label) const {
  uint64_t samples = 0;
  for (auto cell = confusion.lower_bound({label, 0}); cell != confusion.end() && cell->first.first == label; ++cell) {
    samples += cell->second;
  }
  return samples;
}

void ErrorScores::add(std::span<const double> output, std::span<const double> wanted) {
  means_.resize(wanted.size());
  ++samples_;
  for (size_t i = 0; i < wanted.size(); ++i) {
    const double error = std::abs(output[i] - wanted[i]);
    absolute_ += error;
    squared_ += error * error;
    if (error > largest_ || std::isnan(error)) largest_ = error;
    // Welford's update, which a large mean does not spoil.
    const double step = wanted[i] - means_[i];
    means_[i] += step / static_cast<double>(samples_);
    variation_ += step * (wanted[i] - means_[i]);
  }
}

double ErrorScores::root_mean_square() const { return std::sqrt(squared_ / values()); }

std::optional<double> ErrorScores::r_squared() const {
  return variation_ > 0 ? std::optional(1 - squared_ / variation_) : std::nullopt;
}

}  // namespace ptekit
