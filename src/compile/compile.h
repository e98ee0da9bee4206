// Compiles a Program to an image for the device runtime: front end, passes, backend, image.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "frontend/executorch/host_delegates.h"
#include "frontend/executorch/npu_setup.h"
#include "graph/program.h"
#include "image/compiled_model.h"
#include "target/tuning.h"

namespace ptekit {
namespace ir {
class Graph;
}

// One entry point: a method, for one set of input shapes.
struct EntryRequest {
  std::string method;
  std::vector<Shape> input_shapes;  // one per input; empty takes the declared shapes, which are upper bounds
};

struct CompileOptions {
  Features features;
  Tuning tuning;
  std::vector<EntryRequest> entries;      // empty compiles every method
  std::vector<std::string> selected_ops;  // operators whose every kernel is linked, used or not
  bool int8_io = false;                   // drop the quantise and dequantise steps at the model's edge
  NpuRequest npu;
  HostDelegates host_delegates;
  std::vector<std::string> disabled_passes;
  std::function<void(const std::string&)> dump_ir;  // is given each graph as text, after each pass
};

// Throws Unsupported, listing all that cannot be run, or BadInput for operators whose arguments do not agree.
CompiledModel compile(const Program& program, const CompileOptions& options);

// The same from the passes on, for a graph of one entry point without an NPU's job.
CompiledModel compile(ir::Graph& graph, const CompileOptions& options);

// The names that CompileOptions::disabled_passes may have.
std::vector<std::string> switchable_passes();

// The kernels of the named operators. A name without an overload stands for all of its overloads.
std::vector<Kernel> selected_kernels(const std::vector<std::string>& names, const Features& features);

}  // namespace ptekit
