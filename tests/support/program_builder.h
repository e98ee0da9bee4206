// Writes programs as the exporter would, for tests.
//
//   ProgramBuilder builder;
//   const TensorRef x = builder.input(contiguous_type(DType::Int8, {2, 3}));
//   builder.output(builder.call("cortex_m::transpose.out", {x, Ints{1, 0}}, contiguous_type(DType::Int8, {3, 2})));
#pragma once

#include "graph/program.h"

namespace ptekit::testing {

struct TensorRef {
  ValueId id = 0;
};

using Ints = std::vector<int64_t>;
using Argument = std::variant<None, TensorRef, int64_t, bool, double, std::string, Ints, std::vector<TensorRef>>;

template <class T>
Array array_of(const TensorType& type, const std::vector<T>& values_in_memory_order) {
  const ByteSpan bytes = bytes_of(values_in_memory_order);
  return {type, {bytes.begin(), bytes.end()}};
}

class ProgramBuilder {
 public:
  // What follows goes into a new method. The first is "forward" unless this is called before anything else.
  void begin_method(const std::string& name);

  TensorRef input(const TensorType& type, Dynamism dynamism = Dynamism::Static);
  TensorRef constant(const Array& array);
  TensorRef state(const TensorType& type, const std::optional<Bytes>& initial_value = {});
  void output(TensorRef tensor) { method().outputs.push_back(tensor.id); }

  // A planned tensor that nothing has written yet.
  TensorRef planned(const TensorType& type, Dynamism dynamism = Dynamism::Static);

  // A tensor planned where `base` is, which is how the exporter writes a view.
  TensorRef view(TensorRef base, const TensorType& type);

  // Adds the output after `arguments`, and returns it.
  TensorRef call(const std::string& op, const std::vector<Argument>& arguments, const TensorType& result,
                 Dynamism dynamism = Dynamism::Static);

  // For all else: values and instructions just as given.
  ValueId add(const Argument& argument);
  void call_with_values(const std::string& op, const std::vector<ValueId>& values);
  Method& method();

  const Program& program() const { return program_; }

 private:
  ValueId add_value(Value value);
  ByteSpan keep(const Bytes& bytes);

  Program program_;
};

}  // namespace ptekit::testing
