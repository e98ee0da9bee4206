#include "compile/cascade_search.h"

#include <algorithm>
#include <set>

#include "kernels/cascade.h"

namespace ptekit {
namespace {

constexpr size_t kMostStages = 32;
constexpr int64_t kBandRows[] = {1, 2, 3, 4, 6, 12, 24, 48, 192};
constexpr int64_t kMostBands = 2048;
constexpr int64_t kLeastStageBytes = 64;  // of a result or an input; the progress and a line buffer take as much

// Of a stage, for a first band, a last and those between.
constexpr int64_t kUsualForms = 3;

std::vector<int64_t> kind_of(const Stage& stage) {
  std::vector<int64_t> kind = stage.form_of({stage.rows() / 2, stage.rows() / 2 + 1});
  kind.push_back(static_cast<int64_t>(stage.node->operation.index()));
  Operands operands = stage.inputs;
  operands.push_back(stage.result);
  for (const Operand& operand : operands) {
    kind.push_back(-size_of(operand.dtype));
    kind.insert(kind.end(), operand.shape.begin(), operand.shape.end());
    kind.insert(kind.end(), operand.strides.begin(), operand.strides.end());
  }
  return kind;
}

}  // namespace

CascadeSearch::CascadeSearch(Schedule& schedule, const ScheduledEntry& entry, const std::vector<EmittedLayer>& layers,
                             const Machine& machine)
    : schedule_(schedule), entry_(entry), machine_(machine), needs_(find_arena_needs(schedule, entry)) {
  find_stages(layers);
  std::vector<int64_t> other_steps = needs_.during_step;
  plain_peak_ = floor_ = std::max(needs_.before_step.front(), needs_.before_step[other_steps.size()]);
  for (const Plain& plain : plain_) std::fill(&other_steps[plain.first_step], &other_steps[plain.last_step] + 1, 0);
  for (const int64_t bytes : other_steps) floor_ = std::max(floor_, bytes);
  for (const int64_t bytes : needs_.during_step) plain_peak_ = std::max(plain_peak_, bytes);

  options_.resize(stages_.size());
  std::vector<int64_t> least = {floor_};  // for the stages before each
  for (size_t last = 0; last < stages_.size(); ++last) {
    for (const int64_t band_rows : kBandRows) list_options(last, band_rows);
    int64_t peak = std::max(least.back(), plain_[last].peak);
    for (const Option& option : options_[last]) peak = std::min(peak, std::max(least[option.first], option.peak));
    least.push_back(peak);
  }
  least_peak_ = least.back();
}

void CascadeSearch::find_stages(const std::vector<EmittedLayer>& layers) {
  std::map<BufferId, std::set<int32_t>> writers;
  std::map<int32_t, Plain> plain;
  for (int32_t index = 0; index < std::ssize(entry_.steps); ++index) {
    const Step& step = entry_.steps[index];
    for (const Reference& reference : step.references) {
      if (reference.writes) writers[reference.buffer].insert(step.layer);
    }
    if (step.layer < 0 || machine_.tuning.cascades == Cascades::Never) continue;
    Plain& own = plain.try_emplace(step.layer, Plain{index}).first->second;
    own = {own.first_step, index, std::max(own.peak, needs_.during_step[index]), own.cycles + step.cycles};
  }
  ScheduledEntry unused;
  const Builder builder(schedule_, unused, machine_);
  std::map<std::vector<int64_t>, size_t> kinds;
  for (const auto& [index, steps] : plain) {
    const EmittedLayer& layer = layers[index];
    const BufferId result = layer.result.buffer;
    if (steps.peak < kLeastStageBytes || !needs_.lives.contains(result) || writers[result] != std::set{index}) continue;
    std::optional<Stage> stage = stage_of(builder, layer);
    if (!stage) continue;
    kinds_.push_back(kinds.emplace(kind_of(*stage), kinds.size()).first->second);
    stages_.push_back(std::move(*stage));
    plain_.push_back(steps);
  }
  link_stages(stages_);
}

bool CascadeSearch::is_needed_after(BufferId buffer, size_t stage) const {
  return needs_.lives.at(buffer).last > plain_[stage].last_step;
}

const CascadeSearch::StageCost& CascadeSearch::cost_of(size_t stage, int64_t band_rows) {
  const auto [cost, is_new] = costs_.try_emplace({kinds_[stage], band_rows});
  if (is_new) {
    cost->second = {cost_of_band(schedule_, machine_, stages_[stage], band_rows)};
    const double bands = static_cast<double>(stages_[stage].rows()) / static_cast<double>(band_rows);
    cost->second.added_cycles = std::max(bands * cost->second.cycles - plain_[stage].cycles, 0.0);
  }
  return cost->second;
}

void CascadeSearch::list_options(size_t last, int64_t band_rows) {
  // Layers just under the floor may pass it once they are packed.
  const int64_t worth_lowering = floor_ - floor_ / 4;
  Timetable timetable({stages_.data(), last + 1}, band_rows);
  int64_t plain_peak = 0;
  int64_t most_rows = 0;
  for (size_t others = 0; others <= std::min(last, kMostStages - 1); ++others) {
    const size_t first = last - others;
    if (first < last && plain_[first].last_step + 1 != plain_[first + 1].first_step) break;
    if (stages_[first].rows() > kMostBands * band_rows) break;
    if (!timetable.extend(is_needed_after(stages_[first].result.buffer, last))) break;
    plain_peak = std::max(plain_peak, plain_[first].peak);
    most_rows = std::max(most_rows, stages_[first].rows());
    if (plain_peak <= worth_lowering || most_rows <= band_rows) continue;
    const Option option = option_of(timetable, band_rows);
    if (option.peak < plain_peak) options_[last].push_back(option);
  }
}

CascadeSearch::Option CascadeSearch::option_of(const Timetable& timetable, int64_t band_rows) {
  const size_t first = timetable.first();
  Option option{first, band_rows,
                needs_.before_step[plain_[first].first_step] + int64_t{sizeof(device::CascadeProgress)}};
  std::array<int64_t, kMostStages + 1> dying{};  // transient bytes, by the stage before which they are free again
  int64_t transient = 0;
  int64_t most_at_work = 0;
  int64_t turns = 0;
  int64_t moved_bytes = 0;
  for (size_t index = first; index < timetable.end(); ++index) {
    const Timetable::Entry& entry = timetable[index];
    const Stage& stage = stages_[index];
    const StageCost& cost = cost_of(index, entry.band_rows);
    const int64_t bytes =
        cost.spare_bytes + (entry.buffer_rows == 0 ? stage.result_bytes : entry.buffer_rows * stage.row_bytes());
    transient -= dying[index - first];
    if (entry.is_transient) {
      transient += bytes;
      dying[entry.last_reader + 1 - first] += bytes;
    }
    option.peak += (entry.is_transient ? 0 : bytes) + totals_bytes(stage);
    most_at_work = std::max(most_at_work, transient + cost.scratch_bytes);
    option.added_cycles += cost.added_cycles;
    option.added_flash += (kUsualForms - 1) * cost.image_bytes + kUsualForms * int64_t{sizeof(device::Gate)};
    turns += entry.bands;
    moved_bytes += entry.moved_rows * stage.row_bytes();
  }
  option.peak += most_at_work - shared_bytes(timetable);
  const auto gates = static_cast<int64_t>(kUsualForms * (timetable.end() - first));
  option.added_cycles += loop_cycles(turns, timetable.ticks() * gates, moved_bytes);
  return option;
}

// Between the largest whole result and the largest input that nothing else needs.
int64_t CascadeSearch::shared_bytes(const Timetable& timetable) const {
  const size_t last = timetable.end() - 1;
  size_t output = last;
  BufferId input = 0;
  int64_t input_bytes = 0;
  for (size_t index = timetable.first(); index <= last; ++index) {
    const Stage& stage = stages_[index];
    if (timetable[index].buffer_rows == 0 && stage.result_bytes > stages_[output].result_bytes) output = index;
    for (const Operand& operand : stage.inputs) {
      const Buffer& buffer = schedule_.buffers[operand.buffer];
      if (buffer.kind != BufferKind::Temporary || buffer.bytes <= input_bytes) continue;
      const auto life = needs_.lives.find(operand.buffer);
      if (life == needs_.lives.end() || life->second.first >= plain_[timetable.first()].first_step ||
          life->second.last > plain_[last].last_step) {
        continue;
      }
      input = operand.buffer;
      input_bytes = buffer.bytes;
    }
  }
  if (input_bytes == 0) return 0;
  return std::clamp<int64_t>(stages_[output].result_bytes - timetable.lead(output, input), 0, input_bytes);
}

CascadeSearch::Choice CascadeSearch::choose(int64_t peak) const {
  struct Path {
    int64_t excess = INT64_MAX;  // over the peak, summed over the stages
    double cycles = 0;
    const Option* last = nullptr;
  };
  const int64_t limit = std::max(peak, least_peak_);
  std::vector<Path> paths(stages_.size() + 1);
  paths[0].excess = 0;
  for (size_t end = 1; end < paths.size(); ++end) {
    const auto consider = [&](size_t first, int64_t own_peak, const Option* option) {
      if (own_peak > limit || paths[first].excess == INT64_MAX) return;
      const Path path{paths[first].excess + std::max<int64_t>(own_peak - peak, 0) * static_cast<int64_t>(end - first),
                      paths[first].cycles + (option != nullptr ? option->added_cycles : 0), option};
      if (std::pair(path.excess, path.cycles) < std::pair(paths[end].excess, paths[end].cycles)) paths[end] = path;
    };
    consider(end - 1, plain_[end - 1].peak, nullptr);
    for (const Option& option : options_[end - 1]) consider(option.first, option.peak, &option);
  }

  Choice choice{.added_cycles = paths.back().cycles};
  for (size_t end = stages_.size(); end > 0;) {
    const Option* option = paths[end].last;
    if (option == nullptr) {
      --end;
      continue;
    }
    Cascade cascade{std::span(stages_).subspan(option->first, end - option->first), {}, option->band_rows};
    for (const Stage& stage : cascade.stages)
      cascade.is_needed_whole.push_back(is_needed_after(stage.result.buffer, end - 1));
    choice.cascades.push_back(std::move(cascade));
    choice.added_flash += option->added_flash;
    end = option->first;
  }
  std::ranges::reverse(choice.cascades);
  return choice;
}

}  // namespace ptekit
