#include "support/npu_programs.h"

namespace ptekit::testing {
namespace {

Bytes tensor_block(const std::vector<VelaTensor>& tensors) {
  Bytes block;
  append_value(block, static_cast<int32_t>(tensors.size()));
  for (const VelaTensor& tensor : tensors) {
    append(block, bytes_of(tensor.shape));
    append(block, bytes_of(std::vector{tensor.element_bytes, tensor.offset, tensor.region}));
  }
  return block;
}

std::vector<uint32_t> copying_commands(const std::vector<NpuCopy>& copies) {
  std::vector<uint32_t> words;
  for (const NpuCopy& copy : copies) {
    words.insert(words.end(), {0x0130 | copy.from_region << 16, 0x0131 | copy.to_region << 16, 0x4030, copy.from,
                               0x4031, copy.to, 0x4032, copy.bytes, 0x0010, 0x0011});
  }
  words.push_back(0xffff0000);
  return words;
}

}  // namespace

std::vector<TensorRef> NpuProgramBuilder::call_npu(const CopyingDelegate& delegate,
                                                   const std::vector<TensorRef>& inputs,
                                                   const std::vector<TensorType>& results) {
  DelegateCall call{static_cast<int32_t>(method().delegates.size())};
  for (const TensorRef input : inputs) call.args.push_back(input.id);
  std::vector<TensorRef> outputs;
  for (const TensorType& type : results) call.args.push_back(outputs.emplace_back(planned(type)).id);
  Bytes scratch_size;
  append_value(scratch_size, delegate.scratch_bytes);
  const Bytes blob = vela_blob({{"cmd_data", cop1_payload(delegate.config_word, copying_commands(delegate.copies))},
                                {"weight_data", delegate.weights},
                                {"scratch_size", scratch_size},
                                {"inputs", tensor_block(delegate.inputs)},
                                {"outputs", tensor_block(delegate.outputs)}});
  const ByteSpan flags = keep_in(blobs_, {delegate.flags.begin(), delegate.flags.end()});
  method().delegates.push_back({"EthosUBackend", keep_in(blobs_, blob), {{"compile_flags", flags}}});
  method().instructions.emplace_back(call);
  return outputs;
}

Program NpuProgramBuilder::finished() const {
  Program whole = program();
  whole.storage.insert(whole.storage.end(), blobs_.storage.begin(), blobs_.storage.end());
  return whole;
}

Program npu_chain(const std::vector<CopyingDelegate>& delegates) {
  const TensorType type = contiguous_type(DType::Int8, {32});
  NpuProgramBuilder builder;
  TensorRef last = builder.input(type);
  for (const CopyingDelegate& delegate : delegates) last = builder.call_npu(delegate, {last}, {type})[0];
  builder.output(last);
  return builder.finished();
}

CopyingDelegate delegate_for(uint32_t config_word, const std::string& memory_mode, uint32_t scratch_bytes) {
  CopyingDelegate delegate{.config_word = config_word,
                           .flags = "--system-config=Some_System --memory-mode=" + memory_mode,
                           .scratch_bytes = scratch_bytes};
  // The output lies at the very end, so that a run shows that all of the scratch is there.
  const uint32_t last = scratch_bytes - 32;
  delegate.outputs[0].offset = static_cast<int32_t>(last);
  delegate.copies = {{.to = last}};
  if (memory_mode.starts_with("Dedicated")) delegate.copies = {{.to_region = 2}, {.from_region = 2, .to = last}};
  return delegate;
}

}  // namespace ptekit::testing
