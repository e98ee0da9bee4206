#include <algorithm>

#include "base/text.h"
#include "report/evaluate/views.h"
#include "report/text/table.h"

namespace ptekit {
namespace {

constexpr size_t kWidestMatrix = 16;
constexpr size_t kShownClasses = 20;
constexpr size_t kShownFlips = 10;

std::string share_text(uint64_t count, uint64_t total) {
  return fmt::format("{:.2f}%, {} of {}", 100 * static_cast<double>(count) / static_cast<double>(total),
                     with_commas(count), with_commas(total));
}

std::string errors_text(const ErrorScores& errors) {
  return fmt::format("mean absolute {:.4g}, root mean square {:.4g}, largest {:.4g}", errors.mean_absolute(),
                     errors.root_mean_square(), errors.largest());
}

void add_scores(Table& table, const EvaluationReport& report, const Scores& scores, const std::string& whose) {
  if (scores.classes) {
    table.add({whose + "top-1", share_text(scores.classes->correct, report.samples)});
    if (report.rule.top_k > 1) {
      table.add({fmt::format("{}top-{}", whose, report.rule.top_k),
                 share_text(scores.classes->correct_in_top_k, report.samples)});
    }
  }
  if (!scores.errors) return;
  table.add({whose + "error", errors_text(*scores.errors)});
  if (const std::optional<double> fit = scores.errors->r_squared())
    table.add({whose + "R squared", fmt::format("{:.4f}", *fit)});
}

std::string evaluation_summary(const EvaluationReport& report, const Style& style) {
  Table table({left(), left()});
  table.add({"samples", fmt::format("{}, in {:.2f} s", with_commas(report.samples), report.seconds)});
  add_scores(table, report, report.scores, "");
  if (const std::optional<ReferenceReport>& reference = report.reference) {
    const bool is_float = reference->name == "float";
    if (!is_float) table.add({"reference", reference->name});
    add_scores(table, report, reference->scores, is_float ? "float " : "reference ");
    const std::string fates = fmt::format(": {} became wrong and {} right", reference->lost, reference->gained);
    if (!report.class_names.empty()) {
      table.add({"flipped", counted(reference->flipped, "sample") +
                                (report.scores.classes && reference->flipped > 0 ? fates : "")});
    }
    table.add({"outputs differ by", errors_text(reference->distance)});
  }
  if (report.clipped) table.add({"clipped", fmt::format("{:.2f}% of the input values", 100 * *report.clipped)});
  if (report.min_accuracy) {
    table.add({"budget", fmt::format("top-1 of at least {:.2f}%: {}", 100 * *report.min_accuracy,
                                     report.status() == "pass" ? "met" : "missed")});
  }
  return table.render(style, 2);
}

std::string recall_text(const ClassScores& scores, size_t label) {
  const uint64_t samples = scores.samples_of(label);
  return samples > 0 ? percent(static_cast<double>(scores.count(label, label)), static_cast<double>(samples)) : "";
}

std::string matrix_text(const EvaluationReport& report, const ClassScores& scores, const Style& style) {
  std::vector<Table::Column> columns = {left("class"), right("samples"), right("recall"), left("taken for:")};
  for (const std::string& name : report.class_names) columns.push_back(right(printable(name)));
  Table table(columns);
  for (size_t label = 0; label < report.class_names.size(); ++label) {
    std::vector<std::string> cells = {report.class_names[label], with_commas(scores.samples_of(label)),
                                      recall_text(scores, label), " "};
    for (size_t predicted = 0; predicted < report.class_names.size(); ++predicted) {
      const uint64_t count = scores.count(label, predicted);
      cells.push_back(count > 0 ? with_commas(count) : ".");
    }
    table.add(cells);
  }
  return table.render(style, 2);
}

std::string worst_classes_text(const EvaluationReport& report, const ClassScores& scores, const Style& style) {
  std::map<size_t, std::pair<uint64_t, size_t>> commonest_mistake;
  for (const auto& [cell, count] : scores.confusion) {
    std::pair<uint64_t, size_t>& mistake = commonest_mistake[cell.first];
    if (cell.first != cell.second && count > mistake.first) mistake = {count, cell.second};
  }
  std::multimap<double, size_t> by_recall;
  for (const auto& [label, mistake] : commonest_mistake) {
    by_recall.emplace(static_cast<double>(scores.count(label, label)) / static_cast<double>(scores.samples_of(label)),
                      label);
  }
  Table table({left("class"), right("samples"), right("recall"), left("most often taken for")});
  size_t shown = 0;
  for (const auto& [recall, label] : by_recall) {
    if (shown++ == kShownClasses) break;
    const auto [count, other] = commonest_mistake[label];
    table.add({class_name(report, label), with_commas(scores.samples_of(label)), recall_text(scores, label),
               count > 0 ? fmt::format("{} ({})", class_name(report, other), with_commas(count)) : ""});
  }
  return table.render(style, 2) + "  The worst come first; --html and --json have every class.\n";
}

std::string flips_text(const EvaluationReport& report, const ReferenceReport& reference, const Style& style) {
  Table table(
      {left("flipped sample"), left("label"), left(reference.name == "float" ? "float" : "reference"), left("model")});
  for (const Flip& flip : std::span(reference.first_flips).first(std::min(reference.first_flips.size(), kShownFlips))) {
    table.add({flip.name, flip.label ? class_name(report, *flip.label) : "", class_name(report, flip.by_reference),
               class_name(report, flip.predicted)});
  }
  if (reference.flipped > kShownFlips)
    table.add({fmt::format("and {} more", with_commas(reference.flipped - kShownFlips))});
  return table.render(style, 2);
}

}  // namespace

std::string evaluation_text(const EvaluationReport& report, const Style& style) {
  const std::string status = upper_case(report.status());
  std::string text = fmt::format("{} on {}\n{}", status == "FAIL" ? style.bad(status) : style.good(status),
                                 report.target.name(), evaluation_summary(report, style));
  if (const std::optional<ClassScores>& scores = report.scores.classes) {
    text +=
        "\n" + (report.class_names.size() <= kWidestMatrix ? matrix_text : worst_classes_text)(report, *scores, style);
  }
  if (report.reference && report.reference->flipped > 0) text += "\n" + flips_text(report, *report.reference, style);
  return text;
}

}  // namespace ptekit
