#include "compile/compile.h"

#include <algorithm>

#include "backend/linked_kernels.h"
#include "base/text.h"
#include "compile/planner.h"
#include "compile/ram_advice.h"
#include "frontend/executorch/edge_quantization.h"
#include "frontend/executorch/import.h"
#include "frontend/executorch/miscompiles.h"
#include "frontend/operators.h"
#include "frontend/tflite/import.h"
#include "passes/passes.h"

namespace ptekit {
namespace {

constexpr std::string_view kCascadePass = "cascade";

bool has_int8_port(const std::unique_ptr<ir::Graph>& graph) {
  const auto is_int8 = [](const Port& port) { return port.type.dtype == DType::Int8; };
  return std::ranges::any_of(graph->inputs, is_int8) || std::ranges::any_of(graph->outputs, is_int8);
}

Tuning tuning_of(const CompileOptions& options) {
  Tuning tuning = options.tuning;
  if (std::ranges::count(options.disabled_passes, kCascadePass) > 0) tuning.cascades = Cascades::Never;
  return tuning;
}

// A graph with problems is emitted only to find more of them, and must keep all of its nodes for that.
PassOptions pass_options(const CompileOptions& options, const Problems& problems) {
  PassOptions passes{options.int8_io, problems.empty() ? options.disabled_passes : optional_passes()};
  std::erase(passes.disabled, kCascadePass);
  if (!options.dump_ir) return passes;
  passes.after_each = [&](std::string_view pass, const ir::Graph& graph) {
    options.dump_ir(fmt::format("{}, after {}:\n{}\n", printable(graph.name), pass, print(graph)));
  };
  return passes;
}

}  // namespace

std::vector<Kernel> selected_kernels(const std::vector<std::string>& names, const Features& features) {
  return names.empty() ? std::vector<Kernel>() : kernels_for(with_integer_forms(needs_of_operators(names)), features);
}

std::vector<std::string> switchable_passes() {
  std::vector<std::string> names = optional_passes();
  names.emplace_back(kCascadePass);
  return names;
}

CompiledModel compile(ir::Graph& graph, const CompileOptions& options) {
  Planner planner(options.features, tuning_of(options));
  Problems problems;
  run_passes(graph, pass_options(options, problems));
  planner.add_entry(graph, problems);
  problems.throw_if_any();
  return planner.finish({});
}

CompiledModel compile(const Program& program, const CompileOptions& options) {
  const std::vector<Kernel> selected = selected_kernels(options.selected_ops, options.features);
  if (program.methods.empty()) bad_input("the file holds no method");
  const std::optional<NpuSetup> npu = find_npu_setup(program, options.npu);

  const int64_t fast_scratch_bytes = npu ? npu->mode.fast_scratch_bytes : 0;
  const ConstantMethods constant_methods = find_constant_methods(program);
  std::vector<std::pair<const Method*, std::vector<Shape>>> entries;
  entries.reserve(options.entries.size());
  for (const EntryRequest& request : options.entries)
    entries.emplace_back(&find_method(program, request.method), request.input_shapes);
  for (const Method& method : program.methods) {
    if (options.entries.empty() && !method.is_subgraph) entries.emplace_back(&method, std::vector<Shape>());
  }
  const auto may_have_state = [](const auto& entry) {
    const auto is_planned = [](const Value& value) {
      return std::holds_alternative<Tensor>(value) && std::get<Tensor>(value).allocation;
    };
    return std::ranges::any_of(entry.first->values, is_planned);
  };
  Importer importer(program, fast_scratch_bytes, options.host_delegates,
                    std::ranges::count_if(entries, may_have_state) == 1);
  std::vector<std::unique_ptr<ir::Graph>> graphs;
  Planner planner(options.features, tuning_of(options));
  Problems problems;
  std::set<const Method*> methods;
  for (const auto& [chosen, input_shapes] : entries) {
    const Method& method = *chosen;
    if (methods.insert(&method).second) refuse_miscompiles(method, problems);
    std::unique_ptr<ir::Graph> graph = method.dialect == Dialect::TensorFlowLite
                                           ? tflite::import_model(program, method, fast_scratch_bytes, problems)
                                           : importer.import_method(method, input_shapes, problems);
    if (!graph) continue;
    add_edge_quantization(method, constant_methods, *graph);
    run_passes(*graph, pass_options(options, problems));
    planner.add_entry(*graphs.emplace_back(std::move(graph)), problems);
  }
  problems.throw_if_any();
  if (options.int8_io && std::ranges::none_of(graphs, has_int8_port)) {
    unsupported("no input or output passes through int8; leave out --io int8, or export the model quantised");
  }

  CompiledModel model = planner.finish(selected);
  model.npu = npu;
  if (!planner.fits()) model.ram_advice = advise_on_ram(program, options, model);
  return model;
}

}  // namespace ptekit
