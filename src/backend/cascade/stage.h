// A layer as a cascade sees it: rows of a result, each made from a few rows of the inputs.
//
// The rows of a tensor are the positions along its outermost axis in memory. That is the height of an image, and the
// time of a signal.
#pragma once

#include "backend/nodes.h"

namespace ptekit {

struct RowRange {
  int64_t first = 0;
  int64_t end = 0;

  int64_t count() const { return end - first; }
};

// A node of a graph's own block that has steps, and the tensors that it was given.
struct EmittedLayer {
  const ir::Node* node = nullptr;
  Operands inputs;
  Operand result;
};

struct Stage : EmittedLayer {
  // What one row is made from. Rows with equal phases are made from their sources in the same way.
  struct Source {
    RowRange rows;
    int64_t phase = 0;
  };

  // An input whose rows are those of an earlier stage's result.
  struct Link {
    size_t distance = 0;  // in stages
    int64_t first_row = 0;
  };

  int64_t result_bytes = 0;
  size_t axis = 0;                                // of the result, or of the input where the stage reduces
  std::vector<std::optional<size_t>> input_axes;  // none for an input that each band reads whole
  std::vector<Source> sources;                    // for each row; their firsts rise, and so do their ends
  bool reduces = false;                           // its rows are those that it takes in, and the last gives the result
  int64_t stride = 1;                             // so many rows of the inputs
  int64_t growth = 1;                             // make so many of the result
  int64_t least_rows = 1;                         // that are worth a call of its kernel

  std::vector<std::optional<Link>> links;  // by input
  int64_t row_time = 0;                    // from one row to the next, in a unit that linked stages share

  int64_t rows() const { return std::ssize(sources); }
  int64_t row_bytes() const { return result_bytes / rows(); }
  RowRange rows_read(RowRange band) const { return {sources[band.first].rows.first, sources[band.end - 1].rows.end}; }

  // Of a band that is to have about so many.
  int64_t band_rows(int64_t wanted) const { return std::min(round_up(wanted, growth), rows()); }

  // Equal for bands that the same steps can make.
  std::vector<int64_t> form_of(RowRange band) const;

  // The part of an input that a band reads, and of the result that it makes.
  Operand input_band(size_t input, RowRange band) const;
  Operand result_band(RowRange band) const;
};

// Nothing for a layer that cannot run in bands.
std::optional<Stage> stage_of(const Builder& builder, const EmittedLayer& layer);

// Sets the links and the row time of each stage. They are in the order in which they run.
void link_stages(std::span<Stage> stages);

// Of the memory that a stage which reduces keeps from band to band.
int64_t totals_bytes(const Stage& stage);

// Returns the band's result. `totals` counts only if the stage reduces.
Operand emit_band(Builder& builder, const Stage& stage, RowRange band, Operands inputs, const Operand& totals);

Kernel running_pool_kernel(DType dtype);

}  // namespace ptekit
