// Adds buffers and steps to a Schedule.
//
//   device::LookUpParams params{.count = n};
//   StepDraft step(params);
//   step.write(params.output, output);
//   step.read(params.input, input, {.lead = 0});
//   builder.emit(PTEKIT_KERNEL("kernels/scalar/look_up.h", types_of<int8_t>(), scalar::look_up), step);
#pragma once

#include <map>

#include "base/narrow.h"
#include "image/steps.h"
#include "target/tuning.h"

namespace ptekit {

// Notes which operands the Address fields of a parameter struct stand for. The struct is copied by Builder::emit.
class StepDraft {
 public:
  template <class Params>
  explicit StepDraft(const Params& params) : params_(reinterpret_cast<const uint8_t*>(&params), sizeof params) {
    static_assert(std::is_trivially_copyable_v<Params> && alignof(Params) == 4);
  }

  explicit StepDraft(const Bytes& params) : params_(params) {}

  void read(const device::Address& field, const Operand& operand, ReadRules rules = {});

  // The first write is the step's output; scratch comes after it. A step may read back what it writes, and must leave
  // alone the bytes of the buffer that are outside the operand.
  void write(const device::Address& field, const Operand& operand);

  // For memory that the step works in, and that holds none of its inputs.
  void work_in(const device::Address& field, const Operand& memory);

  // For operands that no field names.
  void also_read(const Operand& operand);
  void also_write(const Operand& operand);

  // For reports, where the operands that are read show less than the whole of the inputs.
  void show_inputs(std::vector<Operand> inputs) { inputs_ = std::move(inputs); }

  int64_t macs = 0;
  std::optional<double> cycles;  // an estimate, where the size of the output says too little

 private:
  friend class Builder;
  uint32_t place_of(const device::Address& field) const;

  ByteSpan params_;
  std::vector<Reference> references_;
  std::map<uint32_t, Operand> operands_;  // by the place of their address
  std::optional<Shape> output_shape_;
  std::vector<Operand> inputs_;
  std::vector<Operand> outputs_;
};

// The bytes of the arena that each instruction may take on top of the least that it needs.
struct SpareArena {
  std::map<int32_t, int64_t> by_instruction;
  bool was_asked = false;
};

// The bands of a cascaded layer repeat the choices of the first, so that they share its packed weights.
struct Precedent {
  std::string_view row;
  int packing = -1;  // the row's own to number
};

// What steps are made for.
struct Machine {
  Features features;
  Tuning tuning;
  SpareArena* spare = nullptr;
};

class Builder {
 public:
  Builder(Schedule& schedule, ScheduledEntry& entry, const Machine& machine, int64_t arena_floor = 0)
      : schedule_(schedule), steps_(entry.steps), machine_(machine), arena_floor_(arena_floor) {}

  // Of the processor that will run the steps: the target, or the host while constants are folded.
  const Features& features() const { return machine_.features; }
  void set_features(const Features& features) { machine_.features = features; }

  const Tuning& tuning() const { return machine_.tuning; }

  // For the operator that is being emitted.
  int64_t spare_arena() const;

  // What the arena will hold at least, whichever kernels are chosen.
  int64_t arena_floor() const { return arena_floor_; }

  // Null outside a cascade.
  Precedent* precedent() const { return precedent_; }
  void set_precedent(Precedent* precedent) { precedent_ = precedent; }

  // Names the operator that the next steps stand for.
  void set_origin(std::string op, int32_t instruction);

  // Buffers start at a multiple of 4 bytes, or of their element size.
  Operand temporary(const TensorType& type);
  Operand scratch(int64_t bytes) { return untyped(temporary(contiguous_type(DType::UInt8, {bytes}))); }
  Operand state(const TensorType& type, ByteSpan initial_value);
  Operand borrowed_constant(const TensorType& type, ByteSpan data);  // `data` must outlive the schedule
  Operand constant(const TensorType& type, Bytes data);
  Operand npu_memory(BufferKind kind, const TensorType& type, int64_t offset);

  // A constant array of numbers or structs, such as packed weights. Equal ones are stored once.
  template <class T>
  Operand table(const std::vector<T>& items) {
    const ByteSpan bytes = bytes_of(items);
    return untyped(constant(contiguous_type(DType::UInt8, {std::ssize(bytes)}), {bytes.begin(), bytes.end()}));
  }

  Buffer& buffer_of(const Operand& operand) { return schedule_.buffers[operand.buffer]; }
  bool is_constant(const Operand& operand) const {
    return schedule_.buffers[operand.buffer].kind == BufferKind::Constant;
  }
  bool is_state(const Operand& operand) const { return schedule_.buffers[operand.buffer].kind == BufferKind::State; }

  // A constant's elements, dense in `order`. Throws Unsupported for an operand that is computed at run time.
  Bytes constant_bytes(const Operand& operand, const DimOrder& order) const;

  // The same in PyTorch's order. Throws Unsupported unless T is the C++ type of the operand's dtype.
  template <class T>
  std::vector<T> values(const Operand& operand) const {
    expect_types(types_of<T>(), {operand.dtype});
    return elements_of<T>(constant_bytes(operand, contiguous_order(operand.rank())));
  }

  // A step whose output has no elements is left out. Throws Unsupported for a tensor that is not of the kernel's type.
  void emit(const Kernel& kernel, const StepDraft& draft);

  // Jumps when a boolean of `condition` is false, or always without one. Returns the step, whose destination is unset.
  size_t emit_jump(const std::optional<Operand>& condition);

  Schedule& schedule() { return schedule_; }
  std::vector<Step>& steps() { return steps_; }

 private:
  Operand untyped(Operand memory);
  Operand add_buffer(BufferKind kind, const TensorType& type, ByteSpan data);
  Step& add_step(const StepDraft& draft, const Kernel* kernel);

  Schedule& schedule_;
  std::vector<Step>& steps_;
  Machine machine_;
  int64_t arena_floor_;
  std::string op_;
  int32_t instruction_ = 0;
  Precedent* precedent_ = nullptr;
};

}  // namespace ptekit
