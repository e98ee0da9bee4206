// Views of an evaluation.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "driver/evaluate/evaluate.h"
#include "report/text/style.h"

namespace ptekit {

std::string evaluation_text(const EvaluationReport& report, const Style& style);
std::string evaluation_json(const EvaluationReport& report);
std::string evaluation_html(const EvaluationReport& report);

// From a JSON report: why it failed --min-accuracy; empty if it did not.
std::string accuracy_shortfall(const nlohmann::ordered_json& report);

// Of a class, or of an index that names none.
inline std::string class_name(const EvaluationReport& report, size_t index) {
  return index < report.class_names.size() ? report.class_names[index] : "none";
}

// Shows on standard error how far it has come: in one line at a terminal, and elsewhere in a line every few seconds.
std::function<void(size_t done, size_t total)> evaluation_progress();

}  // namespace ptekit
