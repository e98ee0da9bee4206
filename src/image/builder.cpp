#include "image/builder.h"

#include <algorithm>

#include "base/text.h"

namespace ptekit {
namespace {

constexpr size_t kMaxSteps = 1'000'000;

// A broadcast view can be far larger than the constant behind it.
constexpr int64_t kMaxBytesBeyondConstant = 1 << 20;

}  // namespace

uint32_t StepDraft::place_of(const device::Address& field) const {
  const auto place = reinterpret_cast<uintptr_t>(&field) - reinterpret_cast<uintptr_t>(params_.data());
  if (place >= params_.size()) throw std::logic_error("an address is not part of its step's parameters");
  return place;
}

void StepDraft::read(const device::Address& field, const Operand& operand, ReadRules rules) {
  references_.push_back({place_of(field), operand.buffer, operand.offset, false, rules});
  operands_[place_of(field)] = operand;
  inputs_.push_back(operand);
}

void StepDraft::work_in(const device::Address& field, const Operand& memory) {
  references_.push_back({place_of(field), memory.buffer, memory.offset, false, {}});
}

void StepDraft::write(const device::Address& field, const Operand& operand) {
  references_.push_back({place_of(field), operand.buffer, operand.offset, true, {}});
  operands_[place_of(field)] = operand;
  if (outputs_.empty()) outputs_.push_back(operand);
  if (!output_shape_) output_shape_ = operand.shape;
}

void StepDraft::also_read(const Operand& operand) {
  references_.push_back({Reference::kNoField, operand.buffer, operand.offset, false, {}});
  inputs_.push_back(operand);
}

void StepDraft::also_write(const Operand& operand) {
  references_.push_back({Reference::kNoField, operand.buffer, operand.offset, true, {}});
  outputs_.push_back(operand);
  if (!output_shape_) output_shape_ = operand.shape;
}

int64_t Builder::spare_arena() const {
  if (machine_.spare == nullptr) return 0;
  machine_.spare->was_asked = true;
  const auto found = machine_.spare->by_instruction.find(instruction_);
  return found == machine_.spare->by_instruction.end() ? 0 : found->second;
}

void Builder::set_origin(std::string op, int32_t instruction) {
  op_ = std::move(op);
  instruction_ = instruction;
}

Operand Builder::add_buffer(BufferKind kind, const TensorType& type, ByteSpan data) {
  if (type.bytes() > device::Address::kMaxOffset) {
    unsupported("a {} tensor takes {} bytes; the limit is 256 MiB", to_string(type), with_commas(type.bytes()));
  }
  schedule_.buffers.push_back({.kind = kind,
                               .bytes = type.bytes(),
                               .alignment = std::max<int64_t>(4, size_of(type.dtype)),
                               .data = data,
                               .name = op_});
  return {static_cast<BufferId>(schedule_.buffers.size() - 1), 0, type.dtype, type.shape, type.strides()};
}

Operand Builder::untyped(Operand memory) {
  buffer_of(memory).is_untyped = true;
  return memory;
}

Operand Builder::temporary(const TensorType& type) { return add_buffer(BufferKind::Temporary, type, {}); }

Operand Builder::state(const TensorType& type, ByteSpan initial_value) {
  return add_buffer(BufferKind::State, type, initial_value);
}

Operand Builder::borrowed_constant(const TensorType& type, ByteSpan data) {
  return add_buffer(BufferKind::Constant, type, data);
}

Operand Builder::constant(const TensorType& type, Bytes data) {
  auto owner = std::make_shared<const Bytes>(std::move(data));
  Operand operand = borrowed_constant(type, *owner);
  buffer_of(operand).owner = std::move(owner);
  return operand;
}

Operand Builder::npu_memory(BufferKind kind, const TensorType& type, int64_t offset) {
  Operand operand = add_buffer(kind, type, {});
  buffer_of(operand).npu_offset = offset;
  return operand;
}

Bytes Builder::constant_bytes(const Operand& operand, const DimOrder& order) const {
  const Buffer& buffer = schedule_.buffers[operand.buffer];
  if (!is_constant(operand)) {
    unsupported("its {} {} argument is computed at run time, but must be a constant", name_of(operand.dtype),
                to_string(operand.shape));
  }
  if (operand.bytes() > buffer.bytes + kMaxBytesBeyondConstant) {
    unsupported("its {} argument is broadcast from a constant of {} bytes; store it in full", to_string(operand.shape),
                buffer.bytes);
  }
  if (operand.elements() == 0) return {};
  return gather_dense(&buffer.data[operand.offset], size_of(operand.dtype), operand.shape, operand.strides, order);
}

Step& Builder::add_step(const StepDraft& draft, const Kernel* kernel) {
  if (steps_.size() == kMaxSteps) unsupported("the method takes more than {} steps", with_commas(kMaxSteps));
  std::vector<Shape> input_shapes;
  for (const Operand& input : draft.inputs_) {
    if (!is_constant(input)) input_shapes.push_back(input.shape);
  }
  // A rough guess, which the kernels that have an estimate replace.
  constexpr double kStepCycles = 120;
  const int64_t work = draft.macs + element_count(draft.output_shape_.value_or(Shape{}));
  return steps_.emplace_back(
      Step{.kernel = kernel,
           .params = {draft.params_.begin(), draft.params_.end()},
           .references = draft.references_,
           .summary = {.kernel = kernel != nullptr ? kernel->name : "jump",
                       .op = op_,
                       .instruction = instruction_,
                       .output_shape = draft.output_shape_.value_or(Shape{}),
                       .macs = draft.macs,
                       .input_shapes = std::move(input_shapes)},
           .outputs = draft.outputs_,
           .cycles = kStepCycles + draft.cycles.value_or((features().mve ? 1.5 : 5) * static_cast<double>(work))});
}

void Builder::emit(const Kernel& kernel, const StepDraft& draft) {
  if (draft.output_shape_ && element_count(*draft.output_shape_) == 0) return;
  std::vector<DType> given;
  for (const auto& [place, operand] : draft.operands_) {
    if (!buffer_of(operand).is_untyped) given.push_back(operand.dtype);
  }
  expect_types(kernel.types, given);
  auto known = std::ranges::find_if(schedule_.kernels, [&](const auto& other) { return other->name == kernel.name; });
  if (known == schedule_.kernels.end()) known = schedule_.kernels.insert(known, std::make_unique<Kernel>(kernel));
  add_step(draft, known->get());
}

size_t Builder::emit_jump(const std::optional<Operand>& condition) {
  const device::JumpParams params{.count = condition ? narrow<uint32_t>(condition->elements()) : 0};
  StepDraft draft(params);
  if (condition) draft.read(params.condition, *condition);
  add_step(draft, nullptr);
  return steps_.size() - 1;
}

}  // namespace ptekit
