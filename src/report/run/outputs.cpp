#include "report/run/outputs.h"

#include <algorithm>

#include "base/text.h"
#include "format/quantized_values.h"

namespace ptekit {
namespace {

std::string first_values(const std::vector<double>& values, bool are_whole) {
  constexpr size_t kMostShown = 6;
  std::vector<std::string> shown;
  for (const double value : std::span(values).first(std::min(values.size(), kMostShown))) {
    shown.push_back(are_whole ? fmt::format("{:.0f}", value) : fmt::format("{:.6g}", value));
  }
  if (values.size() > kMostShown) shown.emplace_back("...");
  return join(shown);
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
                             call.comparisons.empty() ? first_values(real_values(output), !is_float(output.type.dtype))
                                                      : comparison_text(call.comparisons[i]))});
      const std::optional<Quantization>& meaning = report.model().entries.at(call.entry).outputs.at(i).quantization;
      if (!call.comparisons.empty() || !meaning || is_float(output.type.dtype)) continue;
      table.add(
          {"", fmt::format("as real values: {} (scale {:.6g}, zero point {})",
                           first_values(real_values(output, meaning), false), meaning->scale, meaning->zero_point)});
    }
  }
}

}  // namespace ptekit
