#include "report/profile/views.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "report/parts/time.h"
#include "report/text/table.h"

namespace ptekit {
namespace {

Json arena_json(const CompiledModel& model, const CompiledEntry& entry) {
  const Json blocks = json_list(entry.arena, [](const ArenaBlock& block) {
    return Json{{"name", block.name},
                {"offset", block.offset},
                {"bytes", block.bytes},
                {"first_step", block.first_step},
                {"last_step", block.last_step}};
  });
  const Json cascades = json_list(entry.cascades, [](const CascadeSummary& cascade) {
    return Json{{"first_step", cascade.first_step}, {"last_step", cascade.last_step}};
  });
  const Json plans = json_list(model.plans, [](const PlanSummary& plan) {
    return Json{{"bytes", plan.arena_bytes},
                {"cycles", std::llround(plan.cycles)},
                {"cascades", plan.cascades},
                {"chosen", plan.is_chosen}};
  });
  return {{"bytes", model.arena_bytes()},
          {"state_bytes", model.region_bytes[PTEKIT_STATE]},
          {"in_use", bytes_in_use(entry.arena, entry.steps.size())},
          {"blocks", blocks},
          {"cascades", cascades},
          {"plans", plans}};
}

std::string call_table(const ProfileReport& report, const Style& style) {
  if (report.calls.size() < 2) return "";
  Table table({right("call"), left("method"), right("steps"), right("ms"), right("cycles"), left()});
  for (size_t k = 0; k < report.calls.size(); ++k) {
    const CallProfile& call = report.calls[k];
    const std::optional<uint64_t> cycles = cycles_in(call.whole);
    const size_t not_run = std::ranges::count(call.steps, 0U, &ProfiledStep::runs);
    table.add({std::to_string(k), call.entry->method, with_commas(call.steps.size() - not_run),
               milliseconds_text(milliseconds_of(cycles, call.timing.clock)), cycles ? with_commas(*cycles) : "",
               k == report.call ? "shown above; --call chooses another" : ""});
  }
  return table.render(style) + "\n";
}

std::string what_was_counted(const ProfileReport& report) {
  const CallProfile& profile = report.calls[report.call];
  if (!profile.whole || !profile.cost) return "Nothing was timed: that takes a run on QEMU, without a debugger.\n";
  return fmt::format("With {} between the steps, the call takes an estimated {} cycles.\n",
                     with_commas(profile.whole->cycles() - profile.cost->cycles()),
                     with_commas(profile.whole->cycles()));
}

}  // namespace

std::string profile_text(const ProfileReport& report, bool by_kernel, const Style& style) {
  const CallProfile& profile = report.calls[report.call];
  const std::vector<StepGroup> groups = group_steps(profile, by_kernel ? &StepSummary::kernel : &StepSummary::op);
  std::string text = step_table(profile, style);
  text += group_table(profile, groups, by_kernel ? "kernel" : "operator", style) + what_was_counted(report) + "\n";
  text += call_table(report, style);
  if (report.comparison) text += profile_comparison_text(*report.comparison, style) + "\n";
  return text + run_report_text(report.run, style);
}

Json profile_json(const ProfileReport& report) {
  const CallProfile& profile = report.calls[report.call];
  Json json = Json::parse(run_report_json(report.run));
  json["model"] = report.model;
  json["method"] = profile.entry->method;
  json["call"] = report.call;
  add_time(json, profile.whole, profile.timing);
  json["macs"] = profile.macs;
  json["by_operator"] = groups_json(profile, group_steps(profile, &StepSummary::op));
  json["by_kernel"] = groups_json(profile, group_steps(profile, &StepSummary::kernel));
  add_steps(json, profile);
  json["operators"] = operators_json(profile);
  json["arena"] = arena_json(report.run.model(), *profile.entry);
  json["comparison"] = report.comparison ? profile_comparison_json(*report.comparison) : Json();
  return json;
}

}  // namespace ptekit
