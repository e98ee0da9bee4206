#include "support/pte_writer.h"

#include "bpte_generated.h"
#include "ptd_generated.h"
#include "pte_generated.h"

namespace ptekit::testing {
namespace {

namespace pte = wire::pte;
namespace bpte = wire::bpte;
namespace ptd = wire::ptd;
using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

constexpr size_t kFileAlignment = 16;

template <class Item, class Write>
auto write_list(FlatBufferBuilder& builder, const std::vector<Item>& items, Write write) {
  std::vector<std::invoke_result_t<Write, const Item&>> tables;
  tables.reserve(items.size());
  for (const Item& item : items) tables.push_back(write(item));
  return builder.CreateVector(tables);
}

auto write_bytes(FlatBufferBuilder& builder, ByteSpan bytes) {
  builder.ForceVectorAlignment(bytes.size(), 1, kFileAlignment);
  return builder.CreateVector(Bytes(bytes.begin(), bytes.end()));
}

auto write_sizes(FlatBufferBuilder& builder, const Shape& shape) {
  return builder.CreateVector(std::vector<int32_t>(shape.begin(), shape.end()));
}

// Returns the offset at which the bytes start.
uint64_t append_aligned(Bytes& out, ByteSpan bytes) {
  const uint64_t offset = round_up(out.size(), kFileAlignment);
  out.resize(offset);
  append(out, bytes);
  return offset;
}

// Puts an extended header after the identifier, and the segments after the tables. `make_header` is given the size of
// the tables with that header, and the offset of the segments.
template <size_t kHeaderSize, class MakeHeader>
Bytes assemble(const FlatBufferBuilder& builder, ByteSpan segments, MakeHeader make_header) {
  const ByteSpan tables(builder.GetBufferPointer(), builder.GetSize());
  const uint64_t size = tables.size() + kHeaderSize;
  Bytes file;
  append_value(file, static_cast<uint32_t>(read_at<uint32_t>(tables, 0, "the root") + kHeaderSize));
  append(file, tables.subspan(4, 4));
  make_header(file, size, round_up(size, kFileAlignment));
  file.resize(8 + kHeaderSize);
  append(file, tables.subspan(8));
  append_aligned(file, segments);
  return file;
}

class PteWriter {
 public:
  Bytes write(const Program& program) {
    const auto methods = write_list(builder_, program.methods, [&](const Method& method) { return write(method); });
    const auto named = write_list(builder_, program.named_data, [&](const NamedData& entry) {
      return pte::CreateNamedData(builder_, builder_.CreateString(entry.key), add_segment(entry.data));
    });
    const auto constants = write(constants_);
    const auto state = builder_.CreateVector(std::vector{write(initial_values_)});
    pte::FinishProgramBuffer(builder_, pte::CreateProgram(builder_, 0, methods, 0, 0, builder_.CreateVector(segments_),
                                                          constants, state, named));
    return assemble<32>(builder_, segment_data_, [&](Bytes& file, uint64_t size, uint64_t base) {
      append(file, bytes_of("eh00"));
      append_value(file, uint32_t{32});
      for (const uint64_t field : {size, base, uint64_t{segment_data_.size()}}) append_value(file, field);
    });
  }

 private:
  struct Slots {
    Bytes data;
    std::vector<uint64_t> offsets = {0};
  };

  uint32_t add_segment(ByteSpan data) {
    segments_.push_back(pte::CreateDataSegment(builder_, append_aligned(segment_data_, data), data.size()));
    return segments_.size() - 1;
  }

  Offset<pte::SubsegmentOffsets> write(const Slots& slots) {
    return pte::CreateSubsegmentOffsetsDirect(builder_, add_segment(slots.data), &slots.offsets);
  }

  Offset<pte::ExecutionPlan> write(const Method& method) {
    const auto write_variant = [&](const auto& variant) {
      return std::visit([&](const auto& item) { return write(item); }, variant);
    };
    const auto values = write_list(builder_, method.values, write_variant);
    const auto chain = pte::CreateChain(builder_, 0, 0, write_list(builder_, method.instructions, write_variant));
    const auto operators = write_list(builder_, method.operators, [&](const Operator& op) {
      return pte::CreateOperator(builder_, builder_.CreateString(op.name), builder_.CreateString(op.overload));
    });
    const auto delegates = write_list(builder_, method.delegates, [&](const Delegate& item) { return write(item); });
    return pte::CreateExecutionPlan(builder_, builder_.CreateString(method.name), 0, values,
                                    builder_.CreateVector(method.inputs), builder_.CreateVector(method.outputs),
                                    builder_.CreateVector(&chain, 1), operators, delegates,
                                    builder_.CreateVector(method.planned_bytes));
  }

  Offset<pte::BackendDelegate> write(const Delegate& delegate) {
    const auto specs = write_list(builder_, delegate.compile_specs, [&](const CompileSpec& spec) {
      return pte::CreateCompileSpec(builder_, builder_.CreateString(spec.key), write_bytes(builder_, spec.value));
    });
    const auto blob =
        pte::CreateBackendDelegateDataReference(builder_, pte::DataLocation::SEGMENT, add_segment(delegate.blob));
    return pte::CreateBackendDelegate(builder_, builder_.CreateString(delegate.id), blob, specs);
  }

  template <class Table>
  Offset<pte::EValue> value(Offset<Table> table) {
    return pte::CreateEValue(builder_, pte::KernelTypesTraits<Table>::enum_value, table.Union());
  }

  Offset<pte::EValue> write(None /*none*/) { return value(pte::CreateNull(builder_)); }
  Offset<pte::EValue> write(int64_t number) { return value(pte::CreateInt(builder_, number)); }
  Offset<pte::EValue> write(bool flag) { return value(pte::CreateBool(builder_, flag)); }
  Offset<pte::EValue> write(double number) {
    builder_.ForceDefaults(true);  // or -0.0 is left out, and read as 0.0
    const auto table = pte::CreateDouble(builder_, number);
    builder_.ForceDefaults(false);
    return value(table);
  }
  Offset<pte::EValue> write(const std::string& text) {
    return value(pte::CreateString(builder_, builder_.CreateString(text)));
  }
  Offset<pte::EValue> write(const std::vector<double>& list) {
    return value(pte::CreateDoubleListDirect(builder_, &list));
  }
  Offset<pte::EValue> write(const std::vector<bool>& list) {
    return value(pte::CreateBoolList(builder_, builder_.CreateVector(list)));
  }
  Offset<pte::EValue> write(const IntList& list) {
    const std::vector<int64_t> items(list.items.begin(), list.items.end());
    return value(pte::CreateIntListDirect(builder_, &items));
  }
  Offset<pte::EValue> write(const TensorList& list) {
    if (std::ranges::count(list.items, kNoValue) > 0)
      return value(pte::CreateOptionalTensorListDirect(builder_, &list.items));
    return value(pte::CreateTensorListDirect(builder_, &list.items));
  }

  Offset<pte::EValue> write(const Tensor& tensor) {
    uint32_t slot = 0;
    if (tensor.data && !tensor.external) {
      Slots& slots = tensor.allocation ? initial_values_ : constants_;
      slot = slots.offsets.size();
      slots.offsets.push_back(append_aligned(slots.data, *tensor.data));
    }
    Offset<pte::AllocationDetails> place;
    if (const auto& at = tensor.allocation)
      place = pte::CreateAllocationDetails(builder_, at->pool, at->offset, at->offset >> 32);
    Offset<pte::ExtraTensorInfo> extra;
    if (!tensor.name.empty() || tensor.external) {
      extra = pte::CreateExtraTensorInfo(builder_, 0, builder_.CreateString(tensor.name),
                                         static_cast<pte::TensorDataLocation>(tensor.external));
    }
    return value(pte::CreateTensor(builder_, static_cast<wire::ScalarType>(tensor.type.dtype), 0,
                                   write_sizes(builder_, tensor.type.shape),
                                   builder_.CreateVector(tensor.type.dim_order), false, slot, place, 0,
                                   static_cast<pte::TensorShapeDynamism>(tensor.dynamism), extra));
  }

  template <class Table>
  Offset<pte::Instruction> instruction(Offset<Table> table) {
    return pte::CreateInstruction(builder_, pte::InstructionArgumentsTraits<Table>::enum_value, table.Union());
  }

  Offset<pte::Instruction> write(const KernelCall& call) {
    return instruction(pte::CreateKernelCallDirect(builder_, call.op, &call.args));
  }
  Offset<pte::Instruction> write(const DelegateCall& call) {
    return instruction(pte::CreateDelegateCallDirect(builder_, call.delegate, &call.args));
  }
  Offset<pte::Instruction> write(const Move& move) {
    return instruction(pte::CreateMoveCall(builder_, move.from, move.to));
  }
  Offset<pte::Instruction> write(const JumpIfFalse& jump) {
    return instruction(pte::CreateJumpFalseCall(builder_, jump.condition, jump.destination));
  }
  Offset<pte::Instruction> write(const Free& release) {
    return instruction(pte::CreateFreeCall(builder_, release.value));
  }

  FlatBufferBuilder builder_;
  Slots constants_;
  Slots initial_values_;
  Bytes segment_data_;
  std::vector<Offset<pte::DataSegment>> segments_;
};

Bytes encode_bundle(ByteSpan program, const std::vector<TestSuite>& suites) {
  FlatBufferBuilder builder;
  const auto write_array = [&](const Array& array) {
    const auto tensor = bpte::CreateTensor(builder, static_cast<wire::ScalarType>(array.type.dtype),
                                           write_sizes(builder, array.type.shape), write_bytes(builder, array.data),
                                           builder.CreateVector(array.type.dim_order));
    return bpte::CreateValue(builder, bpte::ValueUnion::Tensor, tensor.Union());
  };
  const auto write_case = [&](const TestCase& test) {
    return bpte::CreateBundledMethodTestCase(builder, write_list(builder, test.inputs, write_array),
                                             write_list(builder, test.expected, write_array));
  };
  const auto tables = write_list(builder, suites, [&](const TestSuite& suite) {
    return bpte::CreateBundledMethodTestSuite(builder, builder.CreateString(suite.method),
                                              write_list(builder, suite.cases, write_case));
  });
  bpte::FinishBundledProgramBuffer(builder,
                                   bpte::CreateBundledProgram(builder, 2, tables, write_bytes(builder, program)));
  return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

}  // namespace

Bytes encode_program(const Program& program) {
  const Bytes file = PteWriter().write(program);
  return program.test_suites.empty() ? file : encode_bundle(file, program.test_suites);
}

Bytes encode_tensor_data(const std::vector<NamedData>& entries) {
  FlatBufferBuilder builder;
  Bytes data;
  std::vector<Offset<ptd::DataSegment>> segments;
  const auto named = write_list(builder, entries, [&](const NamedData& entry) {
    segments.push_back(ptd::CreateDataSegment(builder, append_aligned(data, entry.data), entry.data.size()));
    Offset<ptd::TensorLayout> layout;
    if (const auto& type = entry.type) {
      layout = ptd::CreateTensorLayout(builder, static_cast<wire::ScalarType>(type->dtype),
                                       write_sizes(builder, type->shape), builder.CreateVector(type->dim_order));
    }
    return ptd::CreateNamedData(builder, builder.CreateString(entry.key), segments.size() - 1, layout);
  });
  ptd::FinishFlatTensorBuffer(builder, ptd::CreateFlatTensor(builder, 0, builder.CreateVector(segments), named));
  return assemble<48>(builder, data, [&](Bytes& file, uint64_t size, uint64_t base) {
    append(file, bytes_of("FH01"));
    append_value(file, uint32_t{40});
    for (const uint64_t field : {uint64_t{48}, size - 48, base, uint64_t{data.size()}}) append_value(file, field);
  });
}

}  // namespace ptekit::testing
