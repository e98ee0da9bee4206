// Turns a graph into steps: chooses a kernel for each node, and lays its operands out for it.
#pragma once

#include "backend/cascade/emit.h"

namespace ptekit {

// The buffer of each state, which the entry points of a schedule share.
using StateBuffers = std::map<std::shared_ptr<const ir::State>, Operand>;

// No read of state may be used after the next write; see passes/passes.h. What has no kernel is added to `problems`,
// and the work goes on. `layers` is filled in, if it is given.
ScheduledEntry emit_graph(Schedule& schedule, StateBuffers& state, const ir::Graph& graph, const Machine& machine,
                          Problems& problems, std::span<const Cascade> cascades = {},
                          std::vector<EmittedLayer>* layers = nullptr);

}  // namespace ptekit
