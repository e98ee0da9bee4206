// One page with no scripts: the text report, and the confusion matrix as a shaded table.
#include <pugixml.hpp>
#include <sstream>

#include "base/text.h"
#include "report/evaluate/views.h"
#include "report/text/table.h"

namespace ptekit {
namespace {

constexpr size_t kLargestDrawnMatrix = 100;

constexpr std::string_view kEvaluationHead = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>ptekit evaluate</title>
<style>
:root { color-scheme: light dark; font-family: system-ui, sans-serif; }
body { margin: 2rem; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
caption { text-align: left; padding-bottom: .6rem; white-space: nowrap; }
th, td { padding: .4rem .6rem; text-align: right; border: 1px solid #8883; }
</style>
</head>
)";

pugi::xml_node add_element(pugi::xml_node parent, const char* name, const std::string& text) {
  const pugi::xml_node element = parent.append_child(name);
  element.text() = text.c_str();
  return element;
}

void add_matrix_cell(pugi::xml_node row, const EvaluationReport& report, const ClassScores& scores, size_t label,
                     size_t predicted) {
  const uint64_t count = scores.count(label, predicted);
  pugi::xml_node cell = add_element(row, "td", count > 0 ? with_commas(count) : "");
  if (count == 0) return;
  const double share = static_cast<double>(count) / static_cast<double>(scores.samples_of(label));
  const char* colour = label == predicted ? "40,120,220" : "230,110,20";
  cell.append_attribute("style") = fmt::format("background: rgba({},{:.2f})", colour, 0.12 + 0.6 * share).c_str();
  cell.append_attribute("title") = printable(fmt::format("{} of {} taken for {}", percent(share, 1),
                                                         class_name(report, label), class_name(report, predicted)))
                                       .c_str();
}

// Of very many classes, a row names those for which its samples were taken.
void add_matrix(pugi::xml_node body, const EvaluationReport& report, const ClassScores& scores) {
  const size_t classes = report.class_names.size();
  const size_t columns = classes <= kLargestDrawnMatrix ? classes : 0;
  add_element(body, "h2", "Confusion matrix");
  pugi::xml_node table = body.append_child("table");
  add_element(table, "caption", "A row for each label, and a column for each answer of the model");
  const pugi::xml_node heading = table.append_child("tr");
  add_element(heading, "th", "");
  for (size_t i = 0; i < columns; ++i) add_element(heading, "th", printable(class_name(report, i)));
  if (columns == 0) add_element(heading, "th", "taken for");
  add_element(heading, "th", "recall");
  for (size_t label = 0; label < classes; ++label) {
    const pugi::xml_node row = table.append_child("tr");
    add_element(row, "th", printable(class_name(report, label)));
    for (size_t predicted = 0; predicted < columns; ++predicted) add_matrix_cell(row, report, scores, label, predicted);
    if (columns == 0) {
      std::vector<std::string> answers;
      for (auto cell = scores.confusion.lower_bound({label, 0}); cell != scores.confusion.lower_bound({label + 1, 0});
           ++cell) {
        answers.push_back(fmt::format("{} ({})", class_name(report, cell->first.second), cell->second));
      }
      add_element(row, "td", printable(join(answers)));
    }
    const auto samples = static_cast<double>(scores.samples_of(label));
    add_element(row, "td", samples > 0 ? percent(static_cast<double>(scores.count(label, label)), samples) : "");
  }
}

}  // namespace

std::string evaluation_html(const EvaluationReport& report) {
  pugi::xml_document document;
  const pugi::xml_node body = document.append_child("body");
  add_element(body, "h1", printable(report.model));
  if (report.scores.classes) add_matrix(body, report, *report.scores.classes);
  add_element(body, "h2", "Report");
  add_element(body, "pre", evaluation_text(report, Style()));
  for (const Finding& finding : report.findings) add_element(body, "p", "Warning: " + printable(finding.message));
  std::ostringstream html;
  document.save(html, "", pugi::format_indent | pugi::format_no_declaration | pugi::format_no_empty_element_tags);
  return fmt::format("{}{}</html>\n", kEvaluationHead, html.str());
}

}  // namespace ptekit
