#include "support/odd_files.h"

#include "early_ptd_generated.h"
#include "pte_generated.h"

namespace ptekit::testing {
namespace {

template <class T>
auto list_of(flatbuffers::FlatBufferBuilder& builder, std::initializer_list<T> items) {
  return builder.CreateVector(std::vector<T>(items));
}

auto inline_buffer(flatbuffers::FlatBufferBuilder& builder, const Bytes& bytes) {
  return wire::pte::CreateBufferDirect(builder, &bytes);
}

auto byte_constant(flatbuffers::FlatBufferBuilder& builder, int32_t length, uint32_t buffer) {
  const auto tensor =
      wire::pte::CreateTensor(builder, wire::ScalarType::BYTE, 0, list_of(builder, {length}), 0, false, buffer);
  return wire::pte::CreateEValue(builder, wire::pte::KernelTypes::Tensor, tensor.Union());
}

Bytes finished_pte(flatbuffers::FlatBufferBuilder& builder, flatbuffers::Offset<wire::pte::Program> root) {
  wire::pte::FinishProgramBuffer(builder, root);
  return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

Bytes with_extended_header(ByteSpan tables, std::string_view tag, const std::vector<uint64_t>& fields) {
  const auto size = static_cast<uint32_t>(8 + 8 * fields.size());
  Bytes file;
  append_value(file, read_at<uint32_t>(tables, 0, "the root") + size);
  append(file, tables.subspan(4, 4));
  append(file, bytes_of(tag));
  append_value(file, size);
  append(file, bytes_of(fields));
  append(file, tables.subspan(8));
  return file;
}

}  // namespace

Bytes pte_with_inline_data() {
  using namespace wire::pte;
  flatbuffers::FlatBufferBuilder builder;
  const auto flag = CreateEValue(builder, KernelTypes::Bool, CreateBool(builder, true).Union());
  const auto values = list_of(builder, {byte_constant(builder, 3, 1), flag});
  const auto jump =
      CreateInstruction(builder, InstructionArguments::JumpFalseCall, CreateJumpFalseCall(builder, 1, 1).Union());
  const auto chain = CreateChain(builder, 0, 0, list_of(builder, {jump}));
  const auto delegate = CreateBackendDelegateDirect(builder, "Old", CreateBackendDelegateDataReference(builder));
  const auto plan = CreateExecutionPlan(builder, builder.CreateString("forward"), 0, values, 0, list_of(builder, {0}),
                                        list_of(builder, {chain, chain}), 0, list_of(builder, {delegate}));
  const auto buffers = list_of(
      builder, {inline_buffer(builder, {}), inline_buffer(builder, {1, 2, 3}), inline_buffer(builder, Bytes(8))});
  const auto blobs = list_of(builder, {CreateBackendDelegateInlineData(builder, list_of<uint8_t>(builder, {4, 5}))});
  return finished_pte(builder, CreateProgram(builder, 0, list_of(builder, {plan}), buffers, blobs));
}

Bytes early_ptd() {
  using namespace wire::early_ptd;
  flatbuffers::FlatBufferBuilder builder;
  const auto tensor = CreateTensorMetadata(builder, builder.CreateString("bias"), wire::ScalarType::BYTE,
                                           list_of(builder, {2}), list_of<uint8_t>(builder, {0}), 0, 4);
  const auto segments = list_of(builder, {CreateDataSegment(builder, 0, 6)});
  FinishFlatTensorBuffer(builder, CreateFlatTensor(builder, 0, 16, list_of(builder, {tensor}), segments));
  const ByteSpan tables(builder.GetBufferPointer(), builder.GetSize());
  Bytes file = with_extended_header(tables, "FH01", {48, tables.size() - 8, tables.size() + 40, 6});
  append(file, Bytes{0, 0, 0, 0, 7, 9});
  return file;
}

Bytes pte_with_shared_list(size_t uses, size_t length) {
  using namespace wire::pte;
  flatbuffers::FlatBufferBuilder builder;
  const auto list = CreateDoubleList(builder, builder.CreateVector(std::vector<double>(length)));
  const auto values =
      builder.CreateVector(std::vector(uses, CreateEValue(builder, KernelTypes::DoubleList, list.Union())));
  return finished_pte(builder,
                      CreateProgram(builder, 0, list_of(builder, {CreateExecutionPlan(builder, 0, 0, values)})));
}

Bytes pte_with_overlapping_constants(int32_t count, int32_t size) {
  using namespace wire::pte;
  flatbuffers::FlatBufferBuilder builder;
  std::vector<flatbuffers::Offset<EValue>> values;
  values.reserve(count);
  for (int32_t i = 0; i < count; ++i) values.push_back(byte_constant(builder, size - i, 1));
  const auto plans = list_of(builder, {CreateExecutionPlan(builder, 0, 0, builder.CreateVector(values))});
  const auto buffers = list_of(builder, {inline_buffer(builder, {}), inline_buffer(builder, Bytes(size))});
  return finished_pte(builder, CreateProgram(builder, 0, plans, buffers));
}

Bytes start_of_large_pte(int32_t count, int32_t size) {
  using namespace wire::pte;
  flatbuffers::FlatBufferBuilder builder;
  std::vector<flatbuffers::Offset<EValue>> values;
  std::vector<uint64_t> offsets = {0};
  std::vector<int32_t> outputs;
  for (int32_t i = 0; i < count; ++i) {
    values.push_back(byte_constant(builder, size, i + 1));
    offsets.push_back(int64_t{i} * size);
    outputs.push_back(i);
  }
  const auto plans = list_of(builder, {CreateExecutionPlanDirect(builder, "forward", 0, &values, nullptr, &outputs)});
  const auto segments = list_of(builder, {CreateDataSegment(builder, 0, int64_t{count} * size)});
  const auto constants = CreateSubsegmentOffsetsDirect(builder, 0, &offsets);
  const Bytes tables = finished_pte(builder, CreateProgram(builder, 0, plans, 0, 0, segments, constants));
  return with_extended_header(tables, "eh00", {tables.size() + 24, tables.size() + 24});
}

}  // namespace ptekit::testing
