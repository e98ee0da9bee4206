// Words what a job's own JSON report holds against it.
#include "base/text.h"
#include "report/batch/views.h"
#include "report/evaluate/views.h"
#include "report/parts/budget.h"

namespace ptekit {
namespace {

// JSON has null for a number that is not finite.
std::string figure_text(const Json& value) {
  return value.is_number() ? fmt::format("{:.6g}", value.get<double>()) : "NaN or infinity";
}

std::string mismatch_text(size_t call, size_t output, const Json& comparison) {
  const Json& worst = comparison.at("worst");
  return fmt::format("call {} output {}: {} outside atol {}, rtol {}; worst at {}: got {}, expected {}", call, output,
                     with_commas(comparison.at("mismatches")), figure_text(comparison.at("atol")),
                     figure_text(comparison.at("rtol")), to_string(worst.at("index").get<Shape>()),
                     figure_text(worst.at("got")), figure_text(worst.at("expected")));
}

}  // namespace

std::vector<std::string> problems_of(const JobResult& result) {
  const Json& report = result.report();
  if (report.contains("error")) return split(report.at("error").at("message").get<std::string>(), '\n');
  std::vector<std::string> lines;
  const Json& calls = member_or_null(report, "calls");
  for (size_t k = 0; k < calls.size(); ++k) {
    const Json& outputs = member_or_null(calls[k], "outputs");
    for (size_t i = 0; i < outputs.size(); ++i) {
      const Json& comparison = member_or_null(outputs[i], "comparison");
      if (member_or_null(comparison, "passed") == false) lines.push_back(mismatch_text(k, i, comparison));
    }
  }
  if (std::string shortfall = accuracy_shortfall(report); !shortfall.empty()) return {std::move(shortfall)};
  for (const Json& budget : member_or_null(report, "budgets")) {
    const BudgetCheck check{budget.at("figure"), budget.at("used"), budget.at("limit"), budget.value("advice", "")};
    if (!check.passed()) lines.push_back(budget_text(check));
  }
  if (lines.empty() && result.exit_code() != ExitCode::Ok) lines.emplace_back("failed; run it alone to see why");
  return lines;
}

std::vector<std::string> warnings_of(const JobResult& result) {
  const Json& report = result.report();
  std::vector<std::string> lines;
  for (const Json& warning : member_or_null(member_or_null(report, "export"), "warnings")) lines.push_back(warning);
  for (const Json& finding : member_or_null(report, "findings")) {
    if (finding.at("severity") == "warning") lines.push_back(finding.at("message"));
  }
  return lines;
}

}  // namespace ptekit
