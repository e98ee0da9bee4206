// A .bpte is one FlatBuffer that holds a whole .pte as bytes, and test cases for its methods.
#include "bpte_generated.h"
#include "format/readers.h"
#include "format/table_reader.h"

namespace ptekit {
namespace {

namespace bpte = wire::bpte;

template <class T>
Array number_array(DType dtype, T number) {
  Array array{contiguous_type(dtype, {}), {}};
  append_value(array.data, number);
  return array;
}

Array read_case_value(const bpte::Value& value, TableReader& reader, FileLayout& layout) {
  if (const auto* number = value.val_as_Int()) return number_array(DType::Int64, number->int_val());
  if (const auto* flag = value.val_as_Bool()) return number_array(DType::Bool, flag->bool_val());
  if (const auto* number = value.val_as_Double()) return number_array(DType::Float64, number->double_val());
  const bpte::Tensor* tensor = value.val_as_Tensor();
  if (tensor == nullptr) {
    bad_input("is empty or of the unknown kind {}; the file is corrupt", static_cast<int>(value.val_type()));
  }
  const TensorType type = reader.tensor_type(*tensor);
  const ByteSpan stored = layout.case_data.emplace_back(reader.bytes(tensor->data()));
  // The exporter writes a tensor's whole storage. For a slice that is more than the tensor, and where it starts is
  // lost.
  if (stored.size() != static_cast<uint64_t>(type.bytes())) {
    bad_input("{} takes {} bytes, but {} are stored; bundle the model again with a clone() of the tensor",
              to_string(type), type.bytes(), stored.size());
  }
  return {type, Bytes(stored.begin(), stored.end())};
}

}  // namespace

ModelFile read_bpte(ByteSpan file) {
  const auto* root = verified_root<bpte::BundledProgram>(file);
  if (root == nullptr) fail_verification(file, "the bundle's program or one of its cases");
  const ByteSpan inner = span_of(root->program());
  if (tag_at(inner, 4) != "ET12" || (inner.data() - file.data()) % 8 != 0) {
    bad_input("the bundle holds no aligned program with the identifier ET12; the file is corrupt");
  }
  ModelFile model = concerning("the bundled program", [&] { return read_pte(inner); });
  model.kind = FileKind::Bundle;
  model.bytes = file;

  TableReader reader(file);
  const auto read_value = [&](const bpte::Value& value) { return read_case_value(value, reader, model.layout); };
  const auto read_case = [&](const bpte::BundledMethodTestCase& table) {
    return TestCase{reader.each(table.inputs(), "input", read_value),
                    reader.each(table.expected_outputs(), "expected output", read_value)};
  };
  model.program.test_suites = reader.each(root->method_test_suites(), "test suite", [&](const auto& table) {
    return TestSuite{reader.name(table.method_name()), reader.each(table.test_cases(), "case", read_case)};
  });
  return model;
}

}  // namespace ptekit
