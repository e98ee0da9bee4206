// An image, with all that reports and firmware need to know of it.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "image/kernel.h"
#include "ir/operator_summary.h"
#include "ir/port.h"
#include "target/features.h"
#include "target/npu_setup.h"

namespace ptekit {

// Where a tensor lies once its step has run. A later step may overwrite it.
struct StepOutput {
  uint32_t region = PTEKIT_ARENA;
  int64_t offset = 0;  // of the first element, in bytes
  DType dtype = DType::Float32;
  Shape shape;
  Strides strides;
  std::optional<Quantization> quantization;  // of integers, where the model states it
};

struct StepSummary {
  std::string kernel;       // Kernel::name, or "jump"
  std::string op;           // the operator that it stands for
  int32_t instruction = 0;  // that operator's index in the method; -1 for an input, and their count for an output
  Shape output_shape;
  int64_t macs = 0;
  std::optional<DType> output_dtype;
  int64_t constant_bytes = 0;  // in the image, counted at their first use

  // What it writes, without scratch. The step that completes an operator's result gives all of it, in PyTorch's shape.
  // Of a cascade's steps only the last has any, which are the cascade's whole results.
  std::vector<StepOutput> outputs;
  std::vector<Shape> input_shapes;  // of what it reads that is not constant
  uint32_t image_offset = 0;        // of its header
};

// An arena that fits no one memory has up to this many parts.
inline constexpr std::array<uint32_t, 3> kArenaRegions = {PTEKIT_ARENA, PTEKIT_ARENA2, PTEKIT_ARENA3};

struct ArenaBlock {
  std::string name;
  int64_t offset = 0;  // as if the arena's parts lay in a row
  int64_t bytes = 0;
  int32_t first_step = 0;
  int32_t last_step = 0;
};

// By step. Blocks overlap where an output overwrites an input, and such bytes count once.
std::vector<int64_t> bytes_in_use(const std::vector<ArenaBlock>& blocks, size_t steps);

// Layers that run together, a band of rows at a time.
struct CascadeSummary {
  int32_t first_step = 0;
  int32_t last_step = 0;
};

struct CompiledEntry {
  std::string method;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<StepSummary> steps;
  std::vector<ArenaBlock> arena;
  std::vector<CascadeSummary> cascades;
  std::vector<OperatorSummary> operators;  // by rising instruction; of moves and jumps, only those that have steps
};

struct PlanSummary {
  int64_t arena_bytes = 0;
  double cycles = 0;  // the planner's own estimate
  int cascades = 0;
  bool is_chosen = false;
};

struct CompiledModel {
  Bytes image;
  std::array<uint32_t, PTEKIT_REGION_COUNT> region_bytes{};
  std::vector<Kernel> kernels;  // to be linked, in order of id
  std::vector<CompiledEntry> entries;
  int unset_states = 0;         // buffers of state for which the file has no initial value; they start as zero
  std::optional<NpuSetup> npu;  // if it has Ethos-U delegates

  std::vector<std::string> arena_memories;  // of the board, for each part of the arena, if the plan depends on them
  std::vector<PlanSummary> plans;           // by rising arena, if Tuning::compares_plans
  std::string ram_advice;                   // if no plan fits: what sets the least RAM, and what would lower it

  uint64_t arena_bytes() const {
    return uint64_t{region_bytes[PTEKIT_ARENA]} + region_bytes[PTEKIT_ARENA2] + region_bytes[PTEKIT_ARENA3];
  }
};

}  // namespace ptekit
