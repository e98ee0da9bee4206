// Chooses the cascades of one entry point, from a plan that has none.
//
// It lists each run of layers that could be a cascade, for several heights of band, with an estimate of its peak and of
// the cycles that it adds. The cheapest choice for any peak is then a shortest path along the layers.
#pragma once

#include "backend/emit.h"
#include "image/stages.h"

namespace ptekit {

class CascadeSearch {
 public:
  // The layers are those of the entry's emission. The search has to outlive the cascades that it gives.
  CascadeSearch(Schedule& schedule, const ScheduledEntry& entry, const std::vector<EmittedLayer>& layers,
                const Machine& machine);

  int64_t least_peak() const { return least_peak_; }
  int64_t plain_peak() const { return plain_peak_; }

  struct Choice {
    std::vector<Cascade> cascades;
    double added_cycles = 0;
    int64_t added_flash = 0;
  };

  // The cheapest that keeps to a peak. What cannot keep to it comes as close as it can.
  Choice choose(int64_t peak) const;

 private:
  // A stage in the plan without cascades.
  struct Plain {
    int32_t first_step = 0;
    int32_t last_step = 0;
    int64_t peak = 0;
    double cycles = 0;
  };

  struct Option {
    size_t first = 0;
    int64_t band_rows = 0;
    int64_t peak = 0;
    double added_cycles = 0;
    int64_t added_flash = 0;
  };

  struct StageCost : BandCost {
    double added_cycles = 0;  // by all its bands
  };

  void find_stages(const std::vector<EmittedLayer>& layers);
  void list_options(size_t last, int64_t band_rows);
  Option option_of(const Timetable& timetable, int64_t band_rows);
  int64_t shared_bytes(const Timetable& timetable) const;
  const StageCost& cost_of(size_t stage, int64_t band_rows);
  bool is_needed_after(BufferId buffer, size_t stage) const;

  Schedule& schedule_;
  const ScheduledEntry& entry_;
  Machine machine_;
  ArenaNeeds needs_;
  std::vector<Stage> stages_;
  std::vector<Plain> plain_;
  std::vector<std::vector<Option>> options_;  // by their last stage
  std::vector<size_t> kinds_;                 // of the stages; those of one kind cost the same
  std::map<std::pair<size_t, int64_t>, StageCost> costs_;
  int64_t floor_ = 0;  // the peak of the steps that no cascade can take
  int64_t least_peak_ = 0;
  int64_t plain_peak_ = 0;
};

}  // namespace ptekit
