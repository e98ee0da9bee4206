// Chooses among the plans for a model by the goal, the budget and the board's memories, and writes the image.
#pragma once

#include "compile/drafter.h"

namespace ptekit {

class Planner {
 public:
  Planner(const Features& features, const Tuning& tuning);

  // The graph must outlive the planner.
  void add_entry(const ir::Graph& graph, Problems& problems) { usual_.add_entry(graph, problems); }

  // If there were no problems. Where no plan fits, it takes the smallest.
  CompiledModel finish(const std::vector<Kernel>& also_linked);
  bool fits() const { return fits_; }

 private:
  struct Placed {
    SharedPlan plan;
    ArenaSpace space;
  };

  Drafter& frugal();
  SharedPlan smallest(const ArenaSpace& space = {});
  int64_t allowance(const Plan& lean) const;
  SharedPlan unbounded();
  SharedPlan fitted(const ArenaSpace& space);
  std::vector<ArenaSpace> spaces_to_try();
  std::optional<Placed> choose();
  std::vector<PlanSummary> compare_with(const Plan& chosen);

  Features features_;
  Tuning tuning_;
  Drafter usual_;
  std::optional<Drafter> frugal_;  // whose kernels take the least scratch
  SharedPlan smallest_;
  int64_t largest_arena_ = INT64_MAX;
  bool fits_ = true;
};

}  // namespace ptekit
