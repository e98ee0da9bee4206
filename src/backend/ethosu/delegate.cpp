#include "backend/ethosu/delegate.h"

#include "backend/layout.h"
#include "backend/nodes.h"
#include "base/error.h"
#include "base/text.h"
#include "ethosu/payload.h"
#include "ethosu/widen_int4.h"

namespace ptekit {
namespace {

TensorType bytes_type(const Shape& shape) { return contiguous_type(DType::UInt8, shape); }

Operand as_bytes(const Operand& dense, const Shape& shape) {
  return {dense.buffer, dense.offset, DType::UInt8, shape, bytes_type(shape).strides()};
}

Operand aligned_for_npu(Builder& builder, const Operand& constant) {
  builder.buffer_of(constant).alignment = PTEKIT_ALIGNMENT;
  return constant;
}

// The header is written anew, since the file may have a format that Arm's driver does not read.
Operand commands_after_header(Builder& builder, const ir::NpuJob& op) {
  using device::ethosu::kMostCommandBytes;
  if (op.commands.size() > kMostCommandBytes) {
    unsupported("its command stream has {} bytes, and the limit is {}", with_commas(op.commands.size()),
                with_commas(kMostCommandBytes));
  }
  Bytes payload;
  append_value(payload, device::ethosu::payload_header(op.config_word, op.id_word, op.commands.size()));
  append(payload, op.commands);
  const TensorType type = bytes_type({std::ssize(payload)});
  return sliced(aligned_for_npu(builder, builder.constant(type, std::move(payload))), 0,
                sizeof(device::ethosu::PayloadHeader), std::ssize(op.commands));
}

Operand slot_operand(Builder& builder, const ir::NpuJob::Slot& slot) {
  const TensorType type = slot.stored_rows ? bytes_type(*slot.stored_rows) : slot.type;
  return type.elements() == 0 ? builder.temporary(type) : builder.npu_memory(BufferKind::NpuScratch, type, slot.offset);
}

Operand fill_slot(Builder& builder, const ir::NpuJob::Slot& slot, const Operand& value) {
  Operand place = slot_operand(builder, slot);
  emit_copy(builder, value, place);
  const bool is_whole_buffer = value.offset == 0 && value.bytes() == builder.buffer_of(value).bytes;
  if (is_whole_buffer && value.is_dense(slot.type.dim_order)) builder.buffer_of(place).copy_partner = value.buffer;
  return place;
}

Operand empty_slot(Builder& builder, const Operand& place, const TensorType& type) {
  Operand result = builder.temporary(type);
  if (place.bytes() == result.bytes()) {
    emit_copy(builder, place, result);
    builder.buffer_of(place).copy_partner = result.buffer;
  } else if (place.bytes() > result.bytes()) {
    const Shape rows = {place.shape[0], result.bytes() / place.shape[0]};
    emit_copy(builder, sliced(place, 1, 0, rows[1]), as_bytes(result, rows));
  } else {
    const device::WidenInt4Params params{.input_bytes = narrow(place.bytes())};
    StepDraft step(params);
    step.write(params.output, result);
    step.read(params.input, place);
    builder.emit(PTEKIT_KERNEL("ethosu/widen_int4.h", (types_of<int8_t, uint8_t>()), ethosu::widen_int4), step);
  }
  return result;
}

}  // namespace

Operands emit_delegate(Builder& builder, const ir::NpuJob& op, const Operands& in) {
  device::DelegateParams params{};
  params.config_word = op.config_word;
  params.id_word = op.id_word;
  params.command_bytes = narrow<uint32_t>(std::ssize(op.commands));
  StepDraft job(params);
  for (size_t i = 0; i < in.size(); ++i) job.also_read(fill_slot(builder, op.inputs[i], in[i]));
  Operands outputs;
  for (const ir::NpuJob::Slot& slot : op.outputs) {
    if (outputs.emplace_back(slot_operand(builder, slot)).elements() > 0) job.also_write(outputs.back());
  }
  job.read(params.commands, commands_after_header(builder, op));
  const auto give = [&](uint32_t region, const Operand& memory) {
    params.region_bytes[region] = narrow<uint32_t>(memory.bytes());
    job.work_in(params.regions[region], memory);
  };
  give(PTEKIT_JOB_WEIGHTS,
       aligned_for_npu(builder, builder.borrowed_constant(bytes_type({std::ssize(op.weights)}), op.weights)));
  give(PTEKIT_JOB_SCRATCH, builder.npu_memory(BufferKind::NpuScratch, bytes_type({op.scratch_bytes}), 0));
  give(PTEKIT_JOB_FAST_SCRATCH, builder.npu_memory(BufferKind::FastScratch, bytes_type({op.fast_scratch_bytes}), 0));
  builder.emit(npu_job_kernel(), job);
  for (size_t i = 0; i < outputs.size(); ++i) outputs[i] = empty_slot(builder, outputs[i], op.outputs[i].type);
  return outputs;
}

const Kernel& npu_job_kernel() {
  static const Kernel kernel = PTEKIT_KERNEL("ethosu/delegate.h", types_of<uint8_t>(), ethosu::run_delegate);
  return kernel;
}

std::vector<device::DelegateParams> npu_jobs_of(const CompiledModel& model) {
  std::vector<device::DelegateParams> jobs;
  for (const CompiledEntry& entry : model.entries) {
    for (const StepSummary& step : entry.steps) {
      if (step.kernel != npu_job_kernel().name) continue;
      jobs.push_back(
          read_at<device::DelegateParams>(model.image, step.image_offset + sizeof(device::StepHeader), "a job"));
    }
  }
  return jobs;
}

}  // namespace ptekit
