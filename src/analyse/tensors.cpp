#include "analyse/tensors.h"

#include <set>

namespace ptekit {

std::string_view name_of(TensorRole role) {
  constexpr std::string_view kNames[] = {"input", "output", "constant", "state", "view", "activation", "scratch"};
  return kNames[static_cast<size_t>(role)];
}

std::string_view name_of(Dynamism dynamism) {
  constexpr std::string_view kNames[] = {"static", "bounded", "unbounded"};
  return kNames[static_cast<size_t>(dynamism)];
}

std::vector<TensorUse> list_tensors(const Method& method, const Dataflow& flow) {
  const std::set<ValueId> outputs(method.outputs.begin(), method.outputs.end());
  // State without an initial value, like scratch, is read before anything has written it. But it is written later.
  std::set<ValueId> read_first;
  for (size_t i = 0; i < flow.calls.size(); ++i) {
    for (const ValueId id : flow.calls[i].arguments) {
      if (flow.values[id].writer.value_or(i) >= i) read_first.insert(id);
    }
  }
  const auto role_of = [&](ValueId id, const Tensor& tensor) {
    const ValueFlow& value = flow.values[id];
    if (value.input) return TensorRole::Input;
    if (is_constant(tensor)) return TensorRole::Constant;
    if (tensor.data || tensor.external) return TensorRole::State;
    if (outputs.contains(id)) return TensorRole::Output;
    if (value.view_of) return TensorRole::View;
    if (!read_first.contains(id)) return TensorRole::Activation;
    const bool scratch = !value.writer && tensor.name.empty() && size_of(tensor.type.dtype) == 1;
    return scratch ? TensorRole::Scratch : TensorRole::State;
  };
  std::vector<TensorUse> tensors;
  for (ValueId id = 0; id < std::ssize(method.values); ++id) {
    if (const Tensor* tensor = tensor_at(method, id)) {
      tensors.push_back({id, tensor, role_of(id, *tensor), flow.values[id].used, flow.values[id].view_of});
    }
  }
  return tensors;
}

}  // namespace ptekit
