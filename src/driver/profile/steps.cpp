#include "driver/profile/steps.h"

#include <algorithm>

namespace ptekit {
namespace {

const OperatorSummary* operator_behind(const CompiledEntry& entry, const StepSummary& step) {
  const auto found = std::ranges::lower_bound(entry.operators, step.instruction, {}, &OperatorSummary::instruction);
  return found != entry.operators.end() && found->instruction == step.instruction ? &*found : nullptr;
}

template <class Figures>
void add_to(std::optional<Figures>& sum, const std::optional<Figures>& part) {
  if (part) (sum ? *sum : sum.emplace()).add(*part);
}

// A job in a loop keeps the timeline of its first round.
void add_to(std::optional<NpuWork>& sum, const NpuWork& job) {
  if (!sum) {
    sum = job;
    return;
  }
  std::vector<timing::NpuOperationTime> timeline = std::move(sum->timeline);
  sum = total_of(std::array{*sum, job});
  sum->timeline = std::move(timeline);
}

}  // namespace

CallProfile profile_call(const CompiledEntry& entry, const CallResult& result, const TimingBasis& timing) {
  CallProfile profile{.entry = &entry, .whole = result.cost, .measured = result.measured, .timing = timing};
  if (result.cost) profile.cost.emplace();
  for (const StepSummary& summary : entry.steps) profile.steps.push_back({&summary, operator_behind(entry, summary)});
  for (const StepVisit& visit : result.visits) {
    ProfiledStep& step = profile.steps.at(visit.step);
    ++step.runs;
    add_to(step.cost, visit.cost);
    add_to(profile.cost, visit.cost);
    if (visit.npu_job) add_to(step.npu, result.npu_jobs.at(*visit.npu_job));
    profile.macs += step.summary->macs;
  }
  for (const auto& [step, measured] : result.measured_steps) profile.steps.at(step).measured = measured;
  return profile;
}

std::vector<StepGroup> group_steps(const CallProfile& profile, std::string StepSummary::* name) {
  std::vector<StepGroup> groups;
  std::map<std::string_view, size_t> places;
  for (const ProfiledStep& step : profile.steps) {
    if (step.runs == 0) continue;
    std::string_view key = step.summary->*name;
    if (name == &StepSummary::op && step.op != nullptr && step.op->kind == OperatorKind::Delegate) {
      key = key.substr(0, key.rfind('/'));
    }
    const auto [place, is_new] = places.try_emplace(key, groups.size());
    if (is_new) groups.push_back({std::string(key)});
    StepGroup& group = groups[place->second];
    ++group.steps;
    group.macs += step.macs_done();
    add_to(group.cost, step.cost);
    add_to(group.measured, step.measured);
  }
  std::ranges::stable_sort(groups, std::greater<>(),
                           [](const StepGroup& group) { return std::pair(cycles_in(group.cost), group.macs); });
  return groups;
}

}  // namespace ptekit
