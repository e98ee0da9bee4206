#include "driver/json.h"

#include "report/evaluate/views.h"
#include "report/export_view.h"

namespace ptekit {
namespace {

constexpr size_t kLargestJsonMatrix = 1024;

Json error_scores_json(const ErrorScores& errors) {
  return {{"mean_absolute", errors.mean_absolute()},
          {"root_mean_square", errors.root_mean_square()},
          {"largest", errors.largest()},
          {"r_squared", or_null(errors.r_squared())}};
}

Json confusion_json(const ClassScores& scores, size_t classes) {
  if (classes > kLargestJsonMatrix) return nullptr;
  std::vector<std::vector<uint64_t>> matrix(classes, std::vector<uint64_t>(classes));
  for (const auto& [cell, count] : scores.confusion) {
    if (cell.second < classes) matrix[cell.first][cell.second] = count;
  }
  return matrix;
}

void add_scores_json(Json& json, const EvaluationReport& report, const Scores& scores) {
  for (const char* key : {"correct", "accuracy", "top_k", "classes", "confusion"}) json[key] = nullptr;
  json["regression"] = scores.errors ? error_scores_json(*scores.errors) : Json();
  if (!scores.classes) return;
  const ClassScores& counts = *scores.classes;
  json["correct"] = counts.correct;
  json["accuracy"] = report.share(counts.correct);
  json["top_k"] = {{"k", report.rule.top_k},
                   {"correct", counts.correct_in_top_k},
                   {"accuracy", report.share(counts.correct_in_top_k)}};
  for (size_t label = 0; label < report.class_names.size(); ++label) {
    const uint64_t samples = counts.samples_of(label);
    const uint64_t correct = counts.count(label, label);
    json["classes"].push_back(
        {{"name", report.class_names[label]},
         {"samples", samples},
         {"correct", correct},
         {"recall", samples > 0 ? Json(static_cast<double>(correct) / static_cast<double>(samples)) : Json()}});
  }
  json["confusion"] = confusion_json(counts, report.class_names.size());
}

Json reference_json(const EvaluationReport& report, const ReferenceReport& reference) {
  Json json = {{"name", reference.name}};
  add_scores_json(json, report, reference.scores);
  const bool has_classes = !report.class_names.empty();
  json["distance"] = error_scores_json(reference.distance);
  json["agreement"] = has_classes ? Json(report.share(report.samples - reference.flipped)) : Json();
  json["flipped"] = has_classes ? Json(reference.flipped) : Json();
  json["flips"] = json_list(reference.first_flips, [](const Flip& flip) {
    return Json{{"sample", flip.sample},
                {"name", flip.name},
                {"label", or_null(flip.label)},
                {"reference", flip.by_reference},
                {"predicted", flip.predicted}};
  });
  return json;
}

}  // namespace

std::string evaluation_json(const EvaluationReport& report) {
  Json json = new_report();
  json["status"] = report.status();
  json["target"] = report.target.name();
  json["samples"] = report.samples;
  add_scores_json(json, report, report.scores);
  json["clipped"] = or_null(report.clipped);
  json["reference"] = report.reference ? reference_json(report, *report.reference) : Json();
  json["seconds"] = report.seconds;
  json["budgets"] = Json::array();
  if (report.min_accuracy) {
    json["budgets"].push_back({{"figure", "accuracy"},
                               {"used", json["accuracy"]},
                               {"limit", *report.min_accuracy},
                               {"passed", report.status() == "pass"}});
  }
  json["findings"] = json_list(report.findings, [](const Finding& finding) {
    return Json{{"severity", name_of(finding.severity)}, {"kind", finding.kind}, {"message", finding.message}};
  });
  if (report.exported) json["export"] = export_json(*report.exported);
  return to_text(json);
}

std::string accuracy_shortfall(const Json& report) {
  for (const Json& budget : member_or_null(report, "budgets")) {
    if (budget.at("figure") != "accuracy" || budget.at("passed") == true) continue;
    return fmt::format("top-1 accuracy {:.2f}% is below {:.2f}%", 100 * budget.at("used").get<double>(),
                       100 * budget.at("limit").get<double>());
  }
  return "";
}

}  // namespace ptekit
