#include "compile/compile.h"

#include "compile/operators.h"
#include "compile/passes.h"

namespace ptekit {

CompiledModel compile(const Program& program, const CompileOptions& options) {
  const std::vector<Kernel> selected = selected_kernels(options.selected_ops, options.features);
  if (program.methods.empty()) bad_input("the file holds no method");

  Plan plan;
  SharedState state;
  Problems problems;
  const auto lower = [&](const Method& method, const std::vector<Shape>& input_shapes) {
    plan.entries.push_back(lower_method(plan, state, method, input_shapes, options.features, problems));
  };
  for (const EntryRequest& request : options.entries) lower(find_method(program, request.method), request.input_shapes);
  if (options.entries.empty()) {
    for (const Method& method : program.methods) lower(method, {});
  }
  problems.throw_if_any();

  std::vector<ArenaPlan> arenas;
  for (PlannedEntry& entry : plan.entries) {
    remove_dead_steps(plan, entry);
    arenas.push_back(plan_arena(plan, entry));
  }
  return write_image(plan, arenas, selected);
}

}  // namespace ptekit
