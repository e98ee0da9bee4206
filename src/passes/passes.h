// The passes from a front end's graph to the one that a backend takes.
#pragma once

#include <span>

#include "ir/graph.h"
#include "ir/work.h"

namespace ptekit {

struct Pass {
  enum class Role {
    Required,   // a backend needs it done
    Optimises,  // without it the results are the same
    Rounds,     // the same, but for rounding: a quantised result may move by a step
    Int8Io,     // it runs only when that is asked for
  };

  std::string_view name;
  Role role;
  void (*run)(ir::Graph& graph);
};

// In order.
std::span<const Pass> all_passes();

struct PassOptions {
  bool int8_io = false;
  std::vector<std::string> disabled;
  std::function<void(std::string_view pass, const ir::Graph& graph)> after_each;  // and after the import
};

// The names that PassOptions::disabled may have.
std::vector<std::string> optional_passes();

// Verifies the result. Throws BadInput for a name that cannot be disabled.
void run_passes(ir::Graph& graph, const PassOptions& options);

// Adds what the passes may make of that work, where it is between quantised tensors.
std::vector<ir::Need> with_integer_forms(std::vector<ir::Need> needs);

// Each is defined, and explained, in the file of its name.
void int8_io(ir::Graph& graph);
void fold_constants(ir::Graph& graph);
void quantize_state(ir::Graph& graph);
void fuse_recurrent(ir::Graph& graph);
void sink_dequantize(ir::Graph& graph);
void cancel_quantize(ir::Graph& graph);
void tabulate(ir::Graph& graph);
void integer_islands(ir::Graph& graph);
void skip_zero_weights(ir::Graph& graph);
void fuse_padding(ir::Graph& graph);
void matmul_to_convolution(ir::Graph& graph);
void remove_dead_nodes(ir::Graph& graph);
void remove_dead_channels(ir::Graph& graph);
void scatter_in_place(ir::Graph& graph);
void stream_in_place(ir::Graph& graph);
void transpose_state(ir::Graph& graph);
void order_for_memory(ir::Graph& graph);
void preserve_state(ir::Graph& graph);

}  // namespace ptekit
