#include "backend/cascade/timetable.h"

#include <algorithm>
#include <numeric>

#include "kernels/cascade.h"

namespace ptekit {

// Nothing if one of them does not read it by its rows.
std::optional<std::vector<Timetable::Reader>> Timetable::readers_of(size_t stage) const {
  std::vector<Reader> readers;
  for (size_t later = stage + 1; later < end(); ++later) {
    const Stage& reader = stages_[later];
    for (size_t i = 0; i < reader.inputs.size(); ++i) {
      if (reader.inputs[i].buffer != stages_[stage].result.buffer) continue;
      if (!reader.links[i]) return std::nullopt;
      readers.push_back({later, reader.links[i]->first_row});
    }
  }
  return readers;
}

// As the band is made, and so at most its own first.
int64_t Timetable::first_row_needed(const Entry& entry, std::span<const Reader> readers, int64_t band) const {
  int64_t row = entry.band(band).first;
  for (const auto& [stage, first_row] : readers) {
    const Entry& reader = (*this)[stage];
    const int64_t next = reader.band_from(entry.time_of(band));
    if (next < reader.bands) row = std::min(row, first_row + reader.stage->rows_read(reader.band(next)).first);
  }
  return row;
}

bool Timetable::extend(bool is_needed_whole) {
  if (first_ == 0) return false;
  const Stage& stage = stages_[first_ - 1];
  const std::optional<std::vector<Reader>> readers = readers_of(first_ - 1);
  Entry entry{&stage, stage.band_rows(band_rows_)};
  if (!readers || entry.band_rows < std::min(stage.least_rows, stage.rows())) return false;
  entry.bands = divide_up(stage.rows(), entry.band_rows);
  entry.period = entry.band_rows * stage.row_time;
  entry.start = readers->empty() ? entry.period : INT64_MAX;

  // Each row must be there by the time that it is read.
  int64_t latest_start = INT64_MIN;
  for (const auto& [index, first_row] : *readers) {
    const Entry& reader = (*this)[index];
    for (int64_t band = 0; band < reader.bands; ++band) {
      const RowRange read = reader.stage->rows_read(reader.band(band));
      const auto start_for = [&, first_row = first_row](int64_t row) {
        return reader.time_of(band) - (first_row + row) / entry.band_rows * entry.period;
      };
      entry.start = std::min(entry.start, start_for(read.end - 1));
      latest_start = std::max(latest_start, start_for(read.first));
    }
    entry.last_reader = index;
  }
  if (!is_needed_whole && !readers->empty()) {
    entry.is_transient = latest_start == entry.start;
    for (int64_t band = 0; band < entry.bands; ++band) {
      const RowRange made = entry.band(band);
      const int64_t needed = first_row_needed(entry, *readers, band);
      entry.buffer_rows = std::max(entry.buffer_rows, made.end - needed);
      entry.moved_rows += made.first - needed;
    }
  }

  tick_ = std::gcd(tick_, entry.period);
  earliest_ = std::min(earliest_, entry.start);
  latest_ = std::max(latest_, entry.time_of(entry.bands - 1));
  entries_.push_back(entry);
  --first_;
  return ticks() < int64_t{1} << device::Gate::kTickBits;
}

std::vector<Timetable::BufferState> Timetable::buffer_states(size_t stage) const {
  const Entry& entry = (*this)[stage];
  const std::vector<Reader> readers = readers_of(stage).value();
  std::vector<BufferState> states;
  for (int64_t band = 0, first_row = 0; band < entry.bands; ++band) {
    const RowRange made = entry.band(band);
    const int64_t needed = first_row_needed(entry, readers, band);
    const bool drops_rows = needed == made.first || made.end - first_row > entry.buffer_rows;
    if (drops_rows) first_row = needed;
    states.push_back({first_row, drops_rows ? made.first - needed : 0});
  }
  return states;
}

int64_t Timetable::lead(size_t stage, BufferId input) const {
  const Entry& writer = (*this)[stage];
  if (writer.stage->reduces) return writer.stage->result.bytes();
  const int64_t row_bytes = writer.stage->row_bytes();
  int64_t lead = 0;
  for (size_t index = first_; index < end(); ++index) {
    const Entry& reader = (*this)[index];
    for (size_t i = 0; i < reader.stage->inputs.size(); ++i) {
      const Operand& operand = reader.stage->inputs[i];
      if (operand.buffer != input) continue;
      const std::optional<size_t> axis = reader.stage->input_axes[i];
      const int64_t step = axis ? operand.strides[*axis] * size_of(operand.dtype) : 0;
      for (int64_t band = 0; band < writer.bands; ++band) {
        const int64_t next = reader.band_from(writer.time_of(band) + (index < stage ? 1 : 0));
        if (next == reader.bands) break;
        const int64_t lowest = axis ? operand.offset + reader.stage->rows_read(reader.band(next)).first * step : 0;
        lead = std::max(lead, writer.band(band).end * row_bytes - lowest);
      }
    }
  }
  return lead;
}

}  // namespace ptekit
