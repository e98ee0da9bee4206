// A model between lowering and the image: steps that name buffers, which have no addresses yet.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "image/compiled_model.h"
#include "image/operand.h"

namespace ptekit {

enum class BufferKind { Temporary, State, Constant, NpuScratch, FastScratch };

struct Buffer {
  BufferKind kind = BufferKind::Temporary;
  int64_t bytes = 0;
  int64_t alignment = 4;
  ByteSpan data;                       // of a constant, or the initial value of state; empty state starts as zero
  std::shared_ptr<const Bytes> owner;  // of `data`, unless the Program is
  std::string name;
  bool is_untyped = false;                   // a table or scratch, laid out for one kernel
  bool is_guessed_state = false;             // nothing but a read before any write says that it is state
  std::optional<Quantization> quantization;  // that its values pass through
  int64_t npu_offset = 0;                    // in the NPU's scratch, where Vela has fixed it
  std::optional<BufferId> copy_partner;      // of such a buffer: the one that is copied to or from it, byte for byte
};

// What a kernel promises about an operand that it reads.
struct ReadRules {
  // The step's first output may overwrite this operand, if nothing else needs it, by starting at least this many bytes
  // below it. 0 suits a kernel that works forwards and reads each element before it writes one of the same size.
  std::optional<int64_t> lead;

  // Bytes past the operand's end that the kernel may load and ignore. They stay inside the operand's region.
  int64_t overread = 0;

  // A shorter lead that is safe only at exactly that distance, as where each channel overwrites only itself.
  std::optional<int64_t> exact_lead;
};

// An Address in a step's parameters, to be filled in when buffers are placed.
struct Reference {
  static constexpr uint32_t kNoField = UINT32_MAX;  // the step knows the place by other means

  uint32_t field = 0;  // where it is in the parameters
  BufferId buffer = 0;
  int64_t offset = 0;
  bool writes = false;
  ReadRules rules;
  std::optional<uint32_t> cursor;  // in a cascade: the offset counts from this, which moves along the buffer
};

// A ReadRules::lead between two buffers of a whole cascade.
struct CascadeLead {
  BufferId output = 0;
  BufferId input = 0;
  int64_t bytes = 0;
};

struct Step {
  const Kernel* kernel = nullptr;  // in Schedule::kernels; null for a jump
  Bytes params;
  std::vector<Reference> references;
  int32_t destination = 0;  // of a jump: a step's index, or their count
  StepSummary summary;
  std::vector<Operand> outputs;  // become those of the summary when buffers are placed

  // For the planner. Estimates are of one run.
  int32_t layer = -1;  // the EmittedLayer that it belongs to
  double cycles = 0;
  double flash_waits = 0;  // among those cycles
  int64_t runs = 1;

  // Set for the steps of a cascade, none of which may be removed: the distance in bytes to the step that runs next.
  std::optional<int32_t> next;
  std::vector<CascadeLead> leads;  // of its last step

  int64_t image_bytes() const { return int64_t{sizeof(device::StepHeader)} + std::ssize(params); }
  bool is_jump() const { return kernel == nullptr; }
  bool repeats_from(int64_t own_index) const { return is_jump() && destination <= own_index; }
};

struct ScheduledPort {
  Port port;
  Operand operand;  // dense in the port's dim order
};

struct ScheduledEntry {
  std::string method;
  std::vector<ScheduledPort> inputs;
  std::vector<ScheduledPort> outputs;
  std::vector<Step> steps;
  std::vector<OperatorSummary> operators;  // by instruction
};

struct Schedule {
  std::vector<Buffer> buffers;
  std::vector<std::unique_ptr<const Kernel>> kernels;
  std::vector<ScheduledEntry> entries;
};

// The step's parameters, with each reference replaced by `address_of(reference)`.
template <class AddressOf>
Bytes resolved_params(const Step& step, AddressOf address_of) {
  Bytes params = step.params;
  for (const Reference& reference : step.references) {
    const device::Address address = address_of(reference);
    if (reference.field != Reference::kNoField) std::memcpy(&params[reference.field], &address, sizeof address);
  }
  return params;
}

}  // namespace ptekit
