#include "report/profile/npu.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "report/parts/time.h"

namespace ptekit {
namespace {

std::string npu_job_table(const CallProfile& profile, const Style& style) {
  Table table({right("step"), left("on the NPU"), right("ms"), right("NPU cycles"), right("operations"),
               right("DMA transfers"), right("MACs"), left("memory"), right("bytes read"), right("written")});
  for (size_t index = 0; index < profile.steps.size(); ++index) {
    const std::optional<NpuWork>& work = profile.steps[index].npu;
    if (!work) continue;
    std::vector<std::string> cells = {std::to_string(index),
                                      profile.steps[index].summary->op,
                                      milliseconds_text(milliseconds_of(work->cycles, profile.timing.npu_clock)),
                                      with_commas(work->cycles),
                                      with_commas(work->operations),
                                      with_commas(work->dma_transfers),
                                      with_commas(work->macs)};
    if (work->traffic.empty()) table.add(cells);
    for (const auto& [memory, traffic] : work->traffic) {
      std::vector<std::string> row = std::exchange(cells, std::vector<std::string>(cells.size()));
      row.insert(row.end(), {memory, with_commas(traffic.read), with_commas(traffic.written)});
      table.add(row);
    }
  }
  return table.empty() ? "" : table.render(style) + "\n";
}

std::string npu_counter_table(const CallProfile& profile, const Style& style) {
  Table table({right("step"), left("counted by the NPU"), right("NPU cycles"), right("active"),
               right("SRAM beats read"), right("written"), right("external beats read")});
  for (size_t index = 0; index < profile.steps.size(); ++index) {
    const ProfiledStep& step = profile.steps[index];
    if (!step.measured || !step.measured->npu) continue;
    std::vector<std::string> cells = {std::to_string(index), step.summary->op, with_commas(step.measured->npu->cycles)};
    for (const uint64_t count : step.measured->npu->events) cells.push_back(with_commas(count));
    table.add(cells);
  }
  return table.empty() ? "" : table.render(style) + "\n";
}

std::string npu_operation_table(const CallProfile& profile, const Style& style) {
  constexpr size_t kMostShown = 10;
  std::vector<std::pair<size_t, const timing::NpuOperationTime*>> all;
  for (size_t index = 0; index < profile.steps.size(); ++index) {
    if (!profile.steps[index].npu) continue;
    for (const timing::NpuOperationTime& operation : profile.steps[index].npu->timeline)
      all.emplace_back(index, &operation);
  }
  std::ranges::stable_sort(all, std::greater<>(), [](const auto& item) { return item.second->cycles; });
  Table table({right("step"), left("longest on the NPU"), right("offset"), left("output"), right("MACs"),
               right("NPU cycles"), left("limited by")});
  for (const auto& [step, operation] : std::span(all).first(std::min(all.size(), kMostShown))) {
    table.add({std::to_string(step), std::string(operation->name), std::to_string(operation->offset),
               operation->output.depth > 0 ? operation->output.text() : "",
               operation->macs > 0 ? with_commas(operation->macs) : "", with_commas(operation->cycles),
               std::string(operation->limit)});
  }
  const std::string more =
      all.size() > kMostShown ? fmt::format("--json and --html have all {}.\n", with_commas(all.size())) : "";
  return table.empty() ? "" : table.render(style) + more + "\n";
}

}  // namespace

std::string npu_tables(const CallProfile& profile, const Style& style) {
  return npu_job_table(profile, style) + npu_counter_table(profile, style) + npu_operation_table(profile, style);
}

}  // namespace ptekit
