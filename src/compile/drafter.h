// Makes plans for a model's graphs with one tuning: steps, with their buffers placed.
//
// Kernels are faster with more scratch. So a plan is first made lean, which shows how much of the arena lies idle at
// each step, and is then made again with layers that may use that.
#pragma once

#include <list>

#include "compile/cascade_search.h"

namespace ptekit {

// The memories that an arena is spread over. Its packing does not depend on a single one.
using ArenaSpace = std::vector<ArenaMemory>;

struct Plan {
  Schedule schedule;
  std::vector<ArenaLayout> arenas;
  std::vector<std::vector<Cascade>> cascades;  // by entry
  bool can_use_spare = false;

  int64_t part_bytes(size_t part) const;
  int64_t arena_bytes() const;
  bool fits(const ArenaSpace& space, int64_t limit) const;

  // An estimate, for one call of each entry point.
  double cycles(const ArenaSpace& space = {}) const;

  // Of the buffers of a kind that the steps refer to.
  int64_t bytes_of(BufferKind kind) const;
};

using SharedPlan = std::shared_ptr<Plan>;

class Drafter {
 public:
  Drafter(const Features& features, Tuning tuning) : features_(features), tuning_(std::move(tuning)) {}

  // The graph must outlive the drafter, and the drafter its plans.
  void add_entry(const ir::Graph& graph, Problems& problems);
  const std::vector<const ir::Graph*>& graphs() const { return graphs_; }

  // These three give lean plans, if there were no problems.
  SharedPlan plain(const ArenaSpace& space = {});
  SharedPlan with_peak(int64_t peak, const ArenaSpace& space = {});  // by the search's estimate

  // The fastest that fits, or else the smallest.
  SharedPlan within(int64_t limit, const ArenaSpace& space = {});

  // The same cascades, with kernels that take what scratch the limit leaves.
  SharedPlan sped_up(const SharedPlan& lean, int64_t limit, const ArenaSpace& space = {}) const;

  // Estimates, which need no plan.
  int64_t least_peak();
  int64_t plain_peak();
  CascadeSearch::Choice cost_of_peak(int64_t peak);

 private:
  const std::list<CascadeSearch>& searches();
  SharedPlan emit(std::vector<std::vector<Cascade>> cascades, std::vector<SpareArena> spare,
                  const ArenaSpace& space) const;
  void place_buffers(Plan& plan, const ArenaSpace& space) const;

  Features features_;
  Tuning tuning_;
  std::vector<const ir::Graph*> graphs_;
  std::vector<std::vector<EmittedLayer>> layers_;  // of the plain plan
  SharedPlan plain_ = std::make_shared<Plan>();
  StateBuffers state_;
  SpareArena none_;
  std::list<CascadeSearch> searches_;
};

}  // namespace ptekit
