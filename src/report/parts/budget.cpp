#include "report/parts/budget.h"

#include "base/text.h"
#include "report/parts/time.h"

namespace ptekit {
namespace {

double in_milliseconds(uint64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e6; }

}  // namespace

std::string budget_text(const BudgetCheck& check) {
  const bool is_time = check.figure == "latency";
  const auto text = [&](uint64_t value) {
    return is_time ? milliseconds_text(in_milliseconds(value)) : with_commas(value);
  };
  const std::string advice = check.advice.empty() ? "" : "; " + check.advice;
  const bool is_size = check.figure == "flash" || check.figure == "ram";
  return fmt::format("{} {} of {}{}: {}", check.figure == "ram" ? "RAM" : check.figure, text(check.used),
                     text(check.limit),
                     is_time   ? " ms"
                     : is_size ? " bytes"
                               : "",
                     check.passed() ? text(check.limit - check.used) + " to spare"
                                    : text(check.used - check.limit) + " over" + advice);
}

Json budget_json(const BudgetCheck& check) {
  const auto number = [&](uint64_t value) {
    return check.figure == "latency" ? Json(in_milliseconds(value)) : Json(value);
  };
  Json json = {{"figure", check.figure},
               {"used", number(check.used)},
               {"limit", number(check.limit)},
               {"passed", check.passed()}};
  if (!check.advice.empty()) json["advice"] = check.advice;
  return json;
}

}  // namespace ptekit
