#include <algorithm>

#include "image/stages.h"

namespace ptekit {
namespace {

std::vector<bool> find_live_steps(const Schedule& schedule, const ScheduledEntry& entry) {
  std::map<BufferId, std::vector<size_t>> writers;
  std::vector<size_t> pending;
  for (size_t index = 0; index < entry.steps.size(); ++index) {
    if (entry.steps[index].is_jump() || entry.steps[index].next) pending.push_back(index);
    for (const Reference& reference : entry.steps[index].references) {
      if (!reference.writes) continue;
      const bool is_state = schedule.buffers[reference.buffer].kind == BufferKind::State;
      (is_state ? pending : writers[reference.buffer]).push_back(index);
    }
  }
  const auto need = [&](BufferId buffer) {
    if (const auto found = writers.extract(buffer))
      pending.insert(pending.end(), found.mapped().begin(), found.mapped().end());
  };
  for (const ScheduledPort& output : entry.outputs) need(output.operand.buffer);

  std::vector<bool> live(entry.steps.size());
  while (!pending.empty()) {
    const size_t index = pending.back();
    pending.pop_back();
    live[index] = true;
    for (const Reference& reference : entry.steps[index].references) need(reference.buffer);
  }
  return live;
}

}  // namespace

void remove_dead_steps(const Schedule& schedule, ScheduledEntry& entry) {
  const std::vector<bool> live = find_live_steps(schedule, entry);
  std::vector<Step> kept;
  std::vector<int32_t> new_index;
  for (size_t index = 0; index <= live.size(); ++index) {
    new_index.push_back(static_cast<int32_t>(kept.size()));
    if (index < live.size() && live[index]) kept.push_back(std::move(entry.steps[index]));
  }
  for (Step& step : kept) step.destination = step.is_jump() ? new_index[step.destination] : 0;
  entry.steps = std::move(kept);
}

void settle_fates(ScheduledEntry& entry) {
  for (const Step& step : entry.steps) {
    const int32_t instruction = step.summary.instruction;
    if (instruction < 0 || instruction >= std::ssize(entry.operators)) continue;
    OperatorSummary& op = entry.operators[instruction];
    op.fate = Fate::Runs;
    if (op.kind == OperatorKind::Other) op.name = step.summary.op;
  }
  std::erase_if(entry.operators,
                [](const OperatorSummary& op) { return op.kind == OperatorKind::Other && op.fate != Fate::Runs; });
}

}  // namespace ptekit
