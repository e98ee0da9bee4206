#include "frontend/tflite/call.h"

#include <algorithm>

#include "base/text.h"

namespace ptekit::tflite {
namespace {

Scale checked_scale(const Tensor& tensor) {
  const std::optional<Quantization> stated = stated_quantization(tensor);
  if (!stated) {
    unsupported("its {} tensor '{}' does not have one positive scale; convert the model with a representative_dataset",
                name_of(tensor.type.dtype), printable(tensor.name));
  }
  const auto zero_point = static_cast<double>(stated->zero_point);
  if (zero_point < lowest_of(tensor.type.dtype) || zero_point > highest_of(tensor.type.dtype)) {
    bad_input("its {} tensor '{}' has the zero point {}", name_of(tensor.type.dtype), printable(tensor.name),
              stated->zero_point);
  }
  return {static_cast<float>(stated->scale), narrow(stated->zero_point)};
}

}  // namespace

void refuse_dtype(DType dtype) {
  if (dtype != DType::UInt8) refuse_type(dtype);
  unsupported(
      "it computes in uint8, as TFLite Micro cannot either; convert the model again with "
      "target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]");
}

const Tensor& Frame::declared(ValueId id) const {
  if (const auto* tensor = std::get_if<Tensor>(&method.values[id])) return *tensor;
  const auto* oddity = std::get_if<std::string>(&method.values[id]);
  if (oddity == nullptr) bad_input("it lacks an input that it needs");
  unsupported("tensor {} is {}, which is not supported", id, *oddity);
}

Binding Frame::get(ValueId id) {
  if (!std::holds_alternative<None>(bindings_[id])) return bindings_[id];
  const Tensor& tensor = declared(id);
  if (tensor.is_variable) return model.graph.add(ir::ReadState{state_of(id)});
  if (!tensor.data && tensor.type.elements() > 0) bad_input("it reads tensor {}, which nothing has written", id);
  return borrowed_constant(model.graph, tensor.type, tensor.data.value_or(ByteSpan()));
}

void Frame::bind(ValueId id, const Binding& binding) {
  const auto* value = std::get_if<ir::Value>(&binding);
  if (value == nullptr) {
    bindings_[id] = binding;
    return;
  }
  const Tensor& tensor = declared(id);
  if (value->dtype != tensor.type.dtype || value->elements() != tensor.type.elements()) {
    bad_input(
        "tensor {} would be {} {}, but the file declares {}; if its shapes are dynamic, convert it with fixed ones", id,
        name_of(value->dtype), to_string(value->shape), to_string(tensor.type));
  }
  const ir::Value shaped = reshaped(*value, tensor.type.shape);
  if (tensor.is_variable) {
    model.graph.add_node(ir::WriteState{state_of(id)}, {shaped});
  } else {
    bindings_[id] = shaped;
  }
}

std::shared_ptr<ir::State> Frame::state_of(ValueId id) {
  std::shared_ptr<ir::State>& state = model.states[fmt::format("{} %{}", method.name, id)];
  if (!state) state = new_state(declared(id).name, declared(id));
  return state;
}

std::shared_ptr<ir::State> new_state(std::string name, const Tensor& like) {
  constexpr int64_t kMaxStateBytes = int64_t{1} << 28;
  if (like.type.bytes() > kMaxStateBytes) unsupported("its state of {} is over 256 MiB", to_string(like.type));
  const std::optional<Quantization> stated = like.type.dtype == DType::Int8 ? stated_quantization(like) : std::nullopt;
  const auto bytes = std::make_shared<const Bytes>(like.type.bytes(), stated ? stated->zero_point : 0);
  return std::make_shared<ir::State>(ir::State{
      .name = std::move(name), .type = like.type, .initial_value = *bytes, .is_private = true, .owner = bytes});
}

ValueId Call::input_id(size_t index) const {
  if (index >= inputs_.size()) bad_input("it has only {} inputs", inputs_.size());
  return inputs_[index];
}

ValueId Call::output_id(size_t index) const {
  if (index >= outputs_.size()) bad_input("it has only {} outputs", outputs_.size());
  return outputs_[index];
}

bool Call::has_input(size_t index) const {
  return index < inputs_.size() && !std::holds_alternative<None>(frame_.method.values[inputs_[index]]);
}

ir::Value Call::input(size_t index) const {
  const Binding bound = binding(index);
  if (!std::holds_alternative<ir::Value>(bound)) bad_input("its input {} is a resource", index);
  return std::get<ir::Value>(bound);
}

ir::Value Call::input(size_t index, std::initializer_list<DType> allowed) const {
  ir::Value value = input(index);
  if (std::ranges::count(allowed, value.dtype) == 0) refuse_dtype(value.dtype);
  return value;
}

std::vector<int64_t> Call::integers(size_t index) const {
  const Array array = model().evaluator.constant(input(index, {DType::Int32, DType::Int64}));
  std::vector<int64_t> numbers;
  if (array.type.dtype == DType::Int32)
    std::ranges::copy(elements_of<int32_t>(array.data), std::back_inserter(numbers));
  if (array.type.dtype == DType::Int64) {
    for (const int64_t number : elements_of<int64_t>(array.data)) numbers.push_back(narrow(number));
  }
  return numbers;
}

std::vector<int64_t> Call::integers(size_t index, size_t count) const {
  std::vector<int64_t> numbers = integers(index);
  if (numbers.size() != count) bad_input("its input {} has {} numbers, not {}", index, numbers.size(), count);
  return numbers;
}

// Writers of custom options take booleans, integers and reals for one another.
double Call::number(std::string_view name, double usual) const {
  const auto found = std::ranges::find(options_, name, &NamedOption::name);
  if (found == options_.end()) return usual;
  if (const auto* whole = std::get_if<int64_t>(&found->value)) return static_cast<double>(*whole);
  if (const auto* truth = std::get_if<bool>(&found->value)) return *truth ? 1 : 0;
  if (!std::holds_alternative<double>(found->value)) bad_input("its option {} is no number", name);
  return std::get<double>(found->value);
}

int64_t Call::integer(std::string_view name, int64_t usual) const {
  const double value = number(name, static_cast<double>(usual));
  if (!(value >= INT32_MIN && value <= INT32_MAX)) bad_input("its option {} is {}", name, value);
  return static_cast<int64_t>(value);
}

std::string Call::word(std::string_view name, std::string_view usual) const {
  const auto found = std::ranges::find(options_, name, &NamedOption::name);
  if (found == options_.end()) return std::string(usual);
  if (!std::holds_alternative<std::string>(found->value)) bad_input("its option {} has an unknown value", name);
  return std::get<std::string>(found->value);
}

Scale Call::input_scale(size_t index) const { return checked_scale(declared_input(index)); }
Scale Call::output_scale() const { return checked_scale(declared_output()); }

void Call::update(size_t index, const ir::Value& value) const {
  if (!declared_input(index).is_variable) bad_input("its input {} is no variable", index);
  frame_.bind(input_id(index), value);
}

}  // namespace ptekit::tflite
