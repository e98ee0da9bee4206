// Emits a cascade: layers that run together, a band of rows at a time, so that only its ends are ever whole.
//
// Its steps are one that clears its progress, the loop of kernels/cascade.h, those of each form of band, and a last
// one that only marks the end. A band's steps are what the layer's own lowering gives for a smaller layer.
#pragma once

#include "backend/cascade/timetable.h"

namespace ptekit {

struct Cascade {
  std::span<const Stage> stages;  // from another emission of the graph
  std::vector<bool> is_needed_whole;
  int64_t band_rows = 1;
};

// `layers` has the operands of each stage in this emission. A result that is not needed whole is never touched.
void emit_cascade(Builder& builder, const Cascade& cascade, std::span<const EmittedLayer> layers);

struct BandCost {
  double cycles = 0;
  int64_t scratch_bytes = 0;
  int64_t spare_bytes = 0;  // that it may write past its result
  int64_t image_bytes = 0;  // of its steps
};

// Of a band in the middle. It leaves the schedule as it was.
BandCost cost_of_band(Schedule& schedule, const Machine& machine, const Stage& stage, int64_t band_rows);

// Of the loop itself.
double loop_cycles(int64_t turns, int64_t gates_tried, int64_t moved_bytes);

Kernel cascade_kernel();

}  // namespace ptekit
