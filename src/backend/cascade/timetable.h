// When each band of a cascade runs, and how many rows its line buffers must hold.
//
// A stage makes its bands at an even pace, and as late as its readers allow. Stages that are due at one time run in
// their order. So a timetable grows from the last stage to the first, and what it says of a stage never changes.
#pragma once

#include "backend/cascade/stage.h"

namespace ptekit {

class Timetable {
 public:
  struct Entry {
    const Stage* stage = nullptr;
    int64_t band_rows = 0;
    int64_t bands = 0;
    int64_t start = 0;  // of the first band, in the unit of row times
    int64_t period = 0;

    // Of a result that only the cascade reads, and that so lies in a line buffer.
    int64_t buffer_rows = 0;
    int64_t moved_rows = 0;  // to the buffer's start, in all
    size_t last_reader = 0;
    bool is_transient = false;  // each band is used up at the time that it is made

    RowRange band(int64_t index) const { return {index * band_rows, std::min((index + 1) * band_rows, stage->rows())}; }
    int64_t time_of(int64_t index) const { return start + index * period; }

    // The first band that runs at that time or later; `bands` if there is none.
    int64_t band_from(int64_t time) const {
      return time <= start ? 0 : std::min(divide_up(time - start, period), bands);
    }
  };

  // Before a band is made, its line buffer may have to drop rows and move the rest to its start.
  struct BufferState {
    int64_t first_row = 0;
    int64_t moved_rows = 0;
  };

  // A cascade that is to end with the last of these.
  Timetable(std::span<const Stage> stages, int64_t band_rows)
      : stages_(stages), band_rows_(band_rows), first_(stages.size()) {}

  // Adds the stage before the first. Returns false if no cascade can hold them all.
  bool extend(bool is_needed_whole);

  // Stages are named by their places among those that were given.
  size_t first() const { return first_; }
  size_t end() const { return stages_.size(); }
  const Entry& operator[](size_t stage) const { return entries_[end() - 1 - stage]; }

  int64_t tick_of(int64_t time) const { return (time - earliest_) / tick_; }
  int64_t ticks() const { return tick_of(latest_) + 1; }

  // For each band of a stage with a line buffer.
  std::vector<BufferState> buffer_states(size_t stage) const;

  // How far below a buffer that the cascade reads a whole result must start, to overwrite only what is finished with.
  int64_t lead(size_t stage, BufferId input) const;

 private:
  struct Reader {
    size_t stage;
    int64_t first_row;  // of the rows that it sees
  };

  std::optional<std::vector<Reader>> readers_of(size_t stage) const;
  int64_t first_row_needed(const Entry& entry, std::span<const Reader> readers, int64_t band) const;

  std::span<const Stage> stages_;
  int64_t band_rows_;
  size_t first_;
  std::vector<Entry> entries_;  // the last stage's first
  int64_t tick_ = 0;
  int64_t earliest_ = INT64_MAX;
  int64_t latest_ = INT64_MIN;
};

}  // namespace ptekit
