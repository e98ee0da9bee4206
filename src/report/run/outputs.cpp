#include "report/run/outputs.h"

#include <algorithm>

#include "base/text.h"

namespace ptekit {
namespace {

std::string first_values(const Array& array) {
  constexpr int64_t kMostShown = 6;
  const Array plain = reordered(array, contiguous_order(array.type.shape.size()));
  std::vector<std::string> values;
  for (int64_t i = 0; i < std::min(array.type.elements(), kMostShown); ++i) {
    const double value = element_at(plain.type.dtype, plain.data, i);
    values.push_back(is_float(plain.type.dtype) ? fmt::format("{:.6g}", value) : fmt::format("{:.0f}", value));
  }
  if (array.type.elements() > kMostShown) values.emplace_back("...");
  return join(values);
}

std::string comparison_text(const Comparison& comparison) {
  const std::string tolerance =
      fmt::format("atol {:.4g}, rtol {:.4g}", comparison.tolerance.atol, comparison.tolerance.rtol);
  std::string error = fmt::format("{:.4g}", comparison.error);
  if (comparison.error_in_steps) error += fmt::format(" ({:.3g} quantisation steps)", *comparison.error_in_steps);
  if (comparison.passed()) {
    return fmt::format("{}, within {}", comparison.error == 0 ? "identical" : "largest error " + error, tolerance);
  }
  return fmt::format("{} of {} outside {}; worst at {}: got {:.9g}, expected {:.9g}, off by {}",
                     with_commas(comparison.mismatches), counted(comparison.elements, "element"), tolerance,
                     to_string(comparison.worst_index), comparison.got, comparison.expected, error);
}

}  // namespace

void add_outputs(Table& table, const RunReport& report) {
  for (size_t k = 0; k < report.calls.size(); ++k) {
    const CheckedCall& call = report.calls[k];
    const std::string prefix =
        report.calls.size() > 1 ? fmt::format("{} {} ", report.source == InputSource::Bundle ? "case" : "call", k) : "";
    for (size_t i = 0; i < call.result.outputs.size(); ++i) {
      const Array& output = call.result.outputs[i];
      table.add({fmt::format("{}output {}", prefix, i),
                 fmt::format("{}: {}", to_string(output.type),
                             call.comparisons.empty() ? first_values(output) : comparison_text(call.comparisons[i]))});
    }
  }
}

}  // namespace ptekit
