#include "passes/passes.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace ptekit {

std::span<const Pass> all_passes() {
  using enum Pass::Role;
  static constexpr Pass kPasses[] = {
      // First, since it leaves pairs for cancel-quantize.
      {"int8-io", Int8Io, int8_io},
      // Before the others change what is inside its loops.
      {"fuse-recurrent", Rounds, fuse_recurrent},
      // Both before the next three, for which they put a dequantise beside its quantise or its layer.
      {"quantize-state", Optimises, quantize_state},
      {"sink-dequantize", Optimises, sink_dequantize},
      // Before fuse-padding, which a pair between a border and its convolution would stop.
      {"cancel-quantize", Optimises, cancel_quantize},
      // After cancel-quantize, since a pair that cancels needs no table.
      {"tabulate", Optimises, tabulate},
      // After tabulate, whose tables are exact, and before fold-constants turns small weights into floats.
      {"integer-islands", Rounds, integer_islands},
      // Before the passes that ask whether weights and borders are constants. Packed weights must be.
      {"fold-constants", Required, fold_constants},
      {"skip-zero-weights", Rounds, skip_zero_weights},
      {"fuse-padding", Optimises, fuse_padding},
      // After fuse-padding, which has nothing to gain from these convolutions.
      {"matmul-to-convolution", Optimises, matmul_to_convolution},
      // Sweeps up what those have bypassed, so that the next ones see only real users.
      {"remove-dead-nodes", Optimises, remove_dead_nodes},
      {"remove-dead-channels", Optimises, remove_dead_channels},
      // Both before preserve-state, since they move writes.
      {"scatter-in-place", Optimises, scatter_in_place},
      {"stream-in-place", Optimises, stream_in_place},
      // After scatter-in-place, which lets a product read the state itself.
      {"transpose-state", Optimises, transpose_state},
      // Once the tensors are those that will be computed.
      {"order-for-memory", Optimises, order_for_memory},
      // Last, since any pass may make a read of state live longer.
      {"preserve-state", Required, preserve_state},
  };
  return kPasses;
}

std::vector<std::string> optional_passes() {
  std::vector<std::string> names;
  for (const Pass& pass : all_passes()) {
    if (pass.role == Pass::Role::Optimises || pass.role == Pass::Role::Rounds) names.emplace_back(pass.name);
  }
  return names;
}

void run_passes(ir::Graph& graph, const PassOptions& options) {
  for (const std::string& name : options.disabled) {
    if (std::ranges::count(optional_passes(), name) > 0) continue;
    bad_input("'{}' is no pass that can be disabled; those are {}", printable(name), join(optional_passes()));
  }
  const auto show = [&](std::string_view pass) {
    if (!options.after_each) return;
    options.after_each(pass, graph);
    verify(graph);  // so that whoever looks learns which pass broke it
  };
  show("import");
  for (const Pass& pass : all_passes()) {
    if (pass.role == Pass::Role::Int8Io ? !options.int8_io : std::ranges::count(options.disabled, pass.name) > 0)
      continue;
    pass.run(graph);
    show(pass.name);
  }
  verify(graph);
}

}  // namespace ptekit
