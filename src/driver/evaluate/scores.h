// What is counted over a data set, one sample at a time.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

namespace ptekit {

// How an output names a class.
struct ClassRule {
  size_t classes = 0;
  size_t top_k = 1;
  bool output_is_index = false;
  double threshold = 0.5;  // a single score above it is class 1

  // Of equal scores the first wins, and NaN loses. Gives `classes` for an index that names none.
  size_t predicted(std::span<const double> output) const;
  bool is_in_top_k(std::span<const double> output, size_t label) const;
};

struct ClassScores {
  uint64_t correct = 0;
  uint64_t correct_in_top_k = 0;
  std::map<std::pair<size_t, size_t>, uint64_t> confusion;  // by label and prediction

  void add(const ClassRule& rule, std::span<const double> output, size_t label);
  uint64_t count(size_t label, size_t predicted) const;
  uint64_t samples_of(size_t label) const;
};

// How far outputs are from the values that they should have.
class ErrorScores {
 public:
  void add(std::span<const double> output, std::span<const double> wanted);

  double mean_absolute() const { return absolute_ / values(); }
  double root_mean_square() const;
  double largest() const { return largest_; }

  // The coefficient of determination, about each element's own mean; nothing if the wanted values never vary.
  std::optional<double> r_squared() const;

 private:
  double values() const { return static_cast<double>(samples_ * means_.size()); }

  uint64_t samples_ = 0;
  double absolute_ = 0;
  double squared_ = 0;
  double largest_ = 0;
  double variation_ = 0;
  std::vector<double> means_;
};

}  // namespace ptekit
