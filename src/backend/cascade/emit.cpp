#include "backend/cascade/emit.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "backend/layout.h"
#include "image/stages.h"
#include "kernels/cascade.h"

namespace ptekit {
namespace {

constexpr int64_t kWord = 4;  // kernels count on a buffer's starting at one

// Stands for rows that lie elsewhere for each band, and is as far from a word's start as they are.
Operand stand_in_for(Builder& builder, Operand rows, int64_t place) {
  int64_t elements = 1;
  for (size_t axis = 0; axis < rows.rank(); ++axis) elements += (rows.shape[axis] - 1) * rows.strides[axis];
  rows.offset = place % kWord;
  rows.buffer = builder.temporary(contiguous_type(DType::UInt8, {rows.offset + elements * size_of(rows.dtype)})).buffer;
  return rows;
}

// The inputs that a stage reads by their rows.
std::vector<size_t> banded_inputs(const Stage& stage) {
  std::vector<size_t> inputs;
  for (size_t i = 0; i < stage.inputs.size(); ++i) {
    if (stage.input_axes[i]) inputs.push_back(i);
  }
  return inputs;
}

struct BandSteps {
  std::vector<BufferId> stand_ins;  // for the banded inputs, and then the result
  int64_t spare_bytes = 0;
};

// `places` has the offset of each of those in its buffer.
BandSteps emit_band_steps(Builder& builder, const Stage& stage, RowRange band, std::span<const int64_t> places,
                          const Operand& totals) {
  BandSteps steps;
  Operands inputs = stage.inputs;
  for (const size_t i : banded_inputs(stage)) {
    inputs[i] = stand_in_for(builder, stage.input_band(i, band), places[steps.stand_ins.size()]);
    steps.stand_ins.push_back(inputs[i].buffer);
  }
  const Operand made = emit_band(builder, stage, band, inputs, totals);
  Operand wanted = stage.result_band(band);
  if (made.buffer > steps.stand_ins.back() && !builder.is_constant(made) && made.offset == 0 &&
      places.back() % kWord == 0 && same_layout(wanted.shape, made.strides, wanted.strides)) {
    steps.spare_bytes = builder.buffer_of(made).bytes - made.bytes();
    wanted.buffer = made.buffer;
  } else {
    wanted = stand_in_for(builder, wanted, places.back());
    emit_copy(builder, made, wanted);
  }
  steps.stand_ins.push_back(wanted.buffer);
  return steps;
}

// One thing that the loop does.
struct Turn {
  int64_t tick = 0;
  int64_t action = 0;            // the first step of a band, or minus the bytes to move
  std::vector<int64_t> cursors;  // in bytes
};

// Turns at an even pace.
struct TurnRun {
  Turn first;
  int64_t count = 1;
  int64_t period = 1;
  std::vector<int64_t> steps;  // of the cursors
  std::vector<BufferId> buffers;
};

// The longest run from `turns[first]` that takes every few of the turns that are left, and those few.
std::pair<TurnRun, size_t> longest_run(const std::vector<Turn>& turns, const std::vector<bool>& is_taken,
                                       size_t first) {
  constexpr size_t kLongestPattern = 12;
  const Turn& start = turns[first];
  std::pair<TurnRun, size_t> best{{start, 1, 1, std::vector<int64_t>(start.cursors.size())}, 1};
  for (size_t every = 1; every <= kLongestPattern && first + every < turns.size(); ++every) {
    TurnRun run{start, 1, turns[first + every].tick - start.tick};
    for (size_t i = 0; i < start.cursors.size(); ++i)
      run.steps.push_back(turns[first + every].cursors[i] - start.cursors[i]);
    const auto continues = [&](size_t at) {
      bool does = at < turns.size() && !is_taken[at] && turns[at].action == start.action &&
                  turns[at].tick == start.tick + run.count * run.period;
      for (size_t i = 0; does && i < run.steps.size(); ++i) {
        does = turns[at].cursors[i] == start.cursors[i] + run.count * run.steps[i] &&
               (start.action >= 0 || run.steps[i] == 0);
      }
      return does;
    };
    while (continues(first + run.count * every)) ++run.count;
    if (run.count > best.first.count) best = {std::move(run), every};
  }
  return best;
}

class CascadeEmitter {
 public:
  CascadeEmitter(Builder& builder, std::span<const Stage> stages, const Timetable& timetable)
      : builder_(builder), stages_(stages), timetable_(timetable), homes_(stages.size()), states_(stages.size()) {}

  void emit() {
    const size_t first_step = builder_.steps().size();
    for (size_t index = 0; index < stages_.size(); ++index) emit_stage(index);
    const std::span band_steps = std::span(builder_.steps()).subspan(first_step);
    std::vector<int64_t> starts = {0};  // of those steps, in bytes from the first
    for (const Step& step : band_steps) starts.push_back(starts.back() + step.image_bytes());

    const int64_t loop_bytes = int64_t{sizeof(device::StepHeader)} + std::ssize(loop_params());
    for (size_t index = 0; index < band_steps.size(); ++index) {
      const bool ends_band = last_steps_.contains(first_step + index);
      band_steps[index].next = narrow(ends_band ? -starts[index] - loop_bytes : band_steps[index].image_bytes());
    }
    const auto distance_to = [&](int64_t step) { return loop_bytes + starts[step - first_step]; };
    const int64_t end_step = std::ssize(builder_.steps());

    builder_.set_origin("cascade", stages_.front().node->origin->instruction);
    const Operand progress = builder_.scratch(sizeof(device::CascadeProgress));
    emit_edge(progress, false);
    emit_loop(progress, distance_to).next = narrow(distance_to(end_step));
    std::vector<Step>& steps = builder_.steps();
    std::rotate(steps.begin() + static_cast<ptrdiff_t>(first_step), steps.begin() + end_step, steps.end());
    builder_.set_origin("cascade", stages_.back().node->origin->instruction);
    emit_edge(progress, true).leads = leads();
  }

 private:
  bool is_whole(size_t stage) const { return timetable_[stage].buffer_rows == 0; }

  // The stage that makes an input, if its rows lie in a line buffer.
  std::optional<size_t> buffered_producer(size_t stage, size_t input) const {
    const std::optional<Stage::Link>& link = stages_[stage].links[input];
    if (!link || link->distance > stage || is_whole(stage - link->distance)) return std::nullopt;
    return stage - link->distance;
  }

  // The buffer of each banded input and of the result.
  std::vector<BufferId> buffers_of(size_t stage) const {
    std::vector<BufferId> buffers;
    for (const size_t input : banded_inputs(stages_[stage])) {
      const std::optional<size_t> producer = buffered_producer(stage, input);
      buffers.push_back(producer ? homes_[*producer].buffer : stages_[stage].inputs[input].buffer);
    }
    buffers.push_back(homes_[stage].buffer);
    return buffers;
  }

  // Where in those a band's rows are when it runs.
  std::vector<int64_t> places_of(size_t stage, int64_t band) const {
    const Timetable::Entry& entry = timetable_[stage];
    const auto dropped_bytes = [&](size_t producer) {
      const int64_t latest = timetable_[producer].band_from(entry.time_of(band) + 1) - 1;
      return states_[producer].at(latest).first_row * stages_[producer].row_bytes();
    };
    std::vector<int64_t> places;
    for (const size_t input : banded_inputs(*entry.stage)) {
      const std::optional<size_t> producer = buffered_producer(stage, input);
      places.push_back(entry.stage->input_band(input, entry.band(band)).offset -
                       (producer ? dropped_bytes(*producer) : 0));
    }
    places.push_back(entry.stage->result_band(entry.band(band)).offset - (is_whole(stage) ? 0 : dropped_bytes(stage)));
    return places;
  }

  void add_home(size_t index) {
    const Stage& stage = stages_[index];
    homes_[index] = stage.result;
    if (is_whole(index)) return;
    Shape shape = stage.result.shape;
    shape[stage.axis] = timetable_[index].buffer_rows;
    homes_[index] = builder_.temporary({stage.result.dtype, shape, stage.result.order()});
    if (!timetable_[index].is_transient) lasting_.push_back(homes_[index]);

    states_[index] = timetable_.buffer_states(index);
    std::vector<Turn> moves;
    for (size_t band = 1; band < states_[index].size(); ++band) {
      const auto [first_row, moved_rows] = states_[index][band];
      if (moved_rows == 0) continue;
      moves.push_back({timetable_.tick_of(timetable_[index].time_of(static_cast<int64_t>(band))),
                       -moved_rows * stage.row_bytes(),
                       {0, (first_row - states_[index][band - 1].first_row) * stage.row_bytes()}});
      moved_bytes_ += moved_rows * stage.row_bytes();
    }
    add_runs(moves, {homes_[index].buffer, homes_[index].buffer});
  }

  void emit_stage(size_t index) {
    const Stage& stage = stages_[index];
    const Timetable::Entry& entry = timetable_[index];
    builder_.set_origin(stage.node->origin->name, stage.node->origin->instruction);
    add_home(index);
    const Operand totals = stage.reduces ? lasting_.emplace_back(builder_.scratch(totals_bytes(stage))) : Operand();
    const std::vector<BufferId> buffers = buffers_of(index);
    std::vector<std::vector<int64_t>> places;
    places.reserve(entry.bands);
    for (int64_t band = 0; band < entry.bands; ++band) places.push_back(places_of(index, band));

    // Bands differ in form, too, by the places of those operands that move and get no cursor.
    std::vector<size_t> moving;
    std::vector<BufferId> moving_buffers;
    for (size_t i = 0; i < buffers.size() && moving.size() < device::kCursors; ++i) {
      if (std::ranges::all_of(places, [&](const auto& each) { return each[i] == places[0][i]; })) continue;
      moving.push_back(i);
      moving_buffers.push_back(buffers[i]);
    }
    std::map<std::vector<int64_t>, std::vector<int64_t>> bands_by_form;
    for (int64_t band = 0; band < entry.bands; ++band) {
      std::vector<int64_t> form = places[band];
      for (const size_t i : moving) form[i] %= kWord;
      std::ranges::copy(stage.form_of(entry.band(band)), std::back_inserter(form));
      bands_by_form[form].push_back(band);
    }
    std::vector<std::vector<int64_t>> alike;
    alike.reserve(bands_by_form.size());
    for (auto& [form, bands] : bands_by_form) alike.push_back(std::move(bands));
    std::ranges::sort(alike, {}, [](const auto& bands) { return std::pair(-std::ssize(bands), bands.front()); });

    Precedent precedent;
    builder_.set_precedent(&precedent);
    std::vector<Turn> turns(entry.bands);
    for (const std::vector<int64_t>& bands : alike) {
      const size_t first_step = builder_.steps().size();
      const BandSteps steps = emit_band_steps(builder_, stage, entry.band(bands[0]), places[bands[0]], totals);
      for (Step& step : std::span(builder_.steps()).subspan(first_step)) {
        bind(step, steps.stand_ins, buffers, places[bands[0]], moving);
        step.runs = std::ssize(bands);
      }
      last_steps_.insert(builder_.steps().size() - 1);
      int64_t& home_bytes = builder_.buffer_of(homes_[index]).bytes;
      home_bytes = std::max(home_bytes, homes_[index].bytes() + steps.spare_bytes);
      for (const int64_t band : bands) {
        turns[band] = {timetable_.tick_of(entry.time_of(band)), static_cast<int64_t>(first_step)};
        for (const size_t i : moving) turns[band].cursors.push_back(places[band][i] & -kWord);
      }
    }
    builder_.set_precedent(nullptr);
    add_runs(turns, moving_buffers);
  }

  // Replaces the stand-ins by the real buffers.
  static void bind(Step& step, const std::vector<BufferId>& stand_ins, const std::vector<BufferId>& buffers,
                   const std::vector<int64_t>& places, const std::vector<size_t>& moving) {
    for (Reference& reference : step.references) {
      const size_t i = std::ranges::find(stand_ins, reference.buffer) - stand_ins.begin();
      if (i == stand_ins.size()) continue;
      reference.buffer = buffers[i];
      if (const auto cursor = std::ranges::find(moving, i); cursor != moving.end()) {
        reference.cursor = cursor - moving.begin();
        reference.rules = {.overread = reference.rules.overread};
      } else {
        reference.offset += places[i] & -kWord;
      }
    }
    if (!step.outputs.empty()) step.summary.output_dtype = step.outputs.front().dtype;
    step.outputs.clear();
  }

  void add_runs(const std::vector<Turn>& turns, const std::vector<BufferId>& buffers) {
    std::vector<bool> is_taken(turns.size());
    for (size_t first = 0; first < turns.size(); ++first) {
      if (is_taken[first]) continue;
      auto [run, every] = longest_run(turns, is_taken, first);
      for (int64_t turn = 0; turn < run.count; ++turn) is_taken[first + turn * every] = true;
      run.buffers = buffers;
      runs_.push_back(std::move(run));
    }
  }

  Bytes loop_params() const { return Bytes(sizeof(device::CascadeParams) + runs_.size() * sizeof(device::Gate)); }

  template <class DistanceTo>
  Step& emit_loop(const Operand& progress, DistanceTo distance_to) {
    Bytes bytes = loop_params();
    auto& params = *reinterpret_cast<device::CascadeParams*>(bytes.data());
    params.ticks = narrow<uint32_t>(timetable_.ticks());
    params.gates = runs_.size();
    StepDraft draft(std::as_const(bytes));
    draft.work_in(params.progress, progress);
    int64_t turns = 0;
    for (auto* gate = reinterpret_cast<device::Gate*>(&params + 1); const TurnRun& run : runs_) {
      *gate = {narrow<uint16_t>(run.first.tick), narrow<uint16_t>((run.count - 1) * run.period),
               narrow<uint16_t>(run.period),
               narrow<uint16_t>(divide_up(int64_t{1} << device::Gate::kTickBits, run.period)),
               narrow(run.first.action < 0 ? run.first.action : distance_to(run.first.action))};
      for (size_t i = 0; i < run.buffers.size(); ++i) {
        gate->cursors[i].step = narrow(run.steps[i]);
        draft.work_in(gate->cursors[i].start, {run.buffers[i], run.first.cursors[i]});
      }
      turns += run.count;
      ++gate;
    }
    builder_.emit(cascade_kernel(), draft);
    Step& step = builder_.steps().back();
    step.cycles = loop_cycles(turns, timetable_.ticks() * std::ssize(runs_), moved_bytes_);
    return step;
  }

  // What the first and the last step both refer to lives all through the cascade.
  Step& emit_edge(const Operand& progress, bool is_last) {
    const device::CascadeParams params{};
    StepDraft draft(params);
    draft.work_in(params.progress, progress);
    Operands results;
    for (size_t index = 0; index < stages_.size(); ++index) {
      if (is_whole(index)) results.push_back(homes_[index]);
    }
    builder_.emit(cascade_kernel(), draft);
    Step& step = builder_.steps().back();
    for (const Operands* operands : {&results, &lasting_}) {
      for (const Operand& operand : *operands)
        step.references.push_back({Reference::kNoField, operand.buffer, 0, true});
    }
    for (const BufferId input : outer_inputs()) step.references.push_back({Reference::kNoField, input});
    if (is_last) {
      step.summary.output_shape = results.back().shape;
      std::ranges::reverse(results);
      step.outputs = std::move(results);
    }
    step.next = narrow(step.image_bytes());
    return step;
  }

  // The buffers in RAM that it reads, and that none of its stages makes.
  std::set<BufferId> outer_inputs() const {
    std::set<BufferId> inputs;
    for (const Stage& stage : stages_) {
      for (const Operand& input : stage.inputs) {
        if (!builder_.is_constant(input)) inputs.insert(input.buffer);
      }
    }
    for (const Stage& stage : stages_) inputs.erase(stage.result.buffer);
    return inputs;
  }

  std::vector<CascadeLead> leads() const {
    std::vector<CascadeLead> all;
    for (size_t index = 0; index < stages_.size(); ++index) {
      if (!is_whole(index)) continue;
      const int64_t spare_bytes = builder_.buffer_of(homes_[index]).bytes - homes_[index].bytes();
      for (const BufferId input : outer_inputs()) {
        all.push_back({homes_[index].buffer, input, timetable_.lead(index, input) + spare_bytes});
      }
    }
    return all;
  }

  Builder& builder_;
  std::span<const Stage> stages_;
  const Timetable& timetable_;
  Operands homes_;  // of each stage's rows: its whole result, or a line buffer
  std::vector<std::vector<Timetable::BufferState>> states_;
  Operands lasting_;  // from one tick to the next
  std::vector<TurnRun> runs_;
  std::set<size_t> last_steps_;  // of each form of band
  int64_t moved_bytes_ = 0;
};

}  // namespace

Kernel cascade_kernel() { return PTEKIT_KERNEL("kernels/cascade.h", {}, cascade); }

double loop_cycles(int64_t turns, int64_t gates_tried, int64_t moved_bytes) {
  constexpr double kTurn = 130;
  constexpr double kGate = 12;
  constexpr double kMovedByte = 0.9;
  return kTurn * static_cast<double>(turns) + kGate * static_cast<double>(gates_tried) +
         kMovedByte * static_cast<double>(moved_bytes);
}

void emit_cascade(Builder& builder, const Cascade& cascade, std::span<const EmittedLayer> layers) {
  std::vector<Stage> stages(cascade.stages.begin(), cascade.stages.end());
  for (size_t index = 0; index < stages.size(); ++index) static_cast<EmittedLayer&>(stages[index]) = layers[index];
  Timetable timetable(stages, cascade.band_rows);
  while (timetable.first() > 0) {
    if (!timetable.extend(cascade.is_needed_whole[timetable.first() - 1]))
      throw std::logic_error("a cascade cannot be");
  }
  CascadeEmitter(builder, stages, timetable).emit();
}

BandCost cost_of_band(Schedule& schedule, const Machine& machine, const Stage& stage, int64_t band_rows) {
  const size_t buffers = schedule.buffers.size();
  const size_t kernels = schedule.kernels.size();
  ScheduledEntry entry;
  Builder builder(schedule, entry, machine);
  Precedent precedent;
  builder.set_precedent(&precedent);
  const int64_t first = stage.rows() / band_rows / 2 * band_rows;
  const std::vector<int64_t> places(banded_inputs(stage).size() + 1, stage.reduces ? 0 : stage.row_bytes() * band_rows);
  const Operand totals = builder.scratch(0);
  const BandSteps steps = emit_band_steps(builder, stage, {first, first + band_rows}, places, totals);

  BandCost cost{.spare_bytes = steps.spare_bytes};
  for (Step& step : entry.steps) {
    cost.cycles += step.cycles;
    cost.image_bytes += step.image_bytes();
    std::erase_if(step.references, [&](const Reference& reference) {
      return reference.buffer < totals.buffer || std::ranges::count(steps.stand_ins, reference.buffer) > 0;
    });
  }
  cost.scratch_bytes = std::ranges::max(find_arena_needs(schedule, entry).during_step);
  schedule.buffers.resize(buffers);
  schedule.kernels.resize(kernels);
  return cost;
}

}  // namespace ptekit
