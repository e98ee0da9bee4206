#include "analyse/edge_quantization.h"

#include <fmt/core.h>

#include <algorithm>

namespace ptekit {
namespace {

// Operators that rearrange their first argument and change no value.
bool only_rearranges(std::string_view name) {
  constexpr std::string_view kNames[] = {"_clone_dim_order", "_to_dim_order_copy", "alias_copy",   "clone",
                                         "et_view",          "permute_copy",       "squeeze_copy", "transpose",
                                         "transpose_copy",   "unsqueeze_copy",     "view_copy"};
  return std::ranges::count(kNames, name) > 0;
}

std::optional<Quantization> quantization_from(const Value* scale, const Value* zero_point) {
  const auto* real = std::get_if<double>(scale);
  const auto* integer = std::get_if<int64_t>(zero_point);
  if (real == nullptr || integer == nullptr) return std::nullopt;
  return Quantization{*real, *integer};
}

std::optional<Quantization> from_constant_methods(const ConstantMethods& constants, std::string_view side,
                                                  size_t index) {
  const auto find = [&](std::string_view field) {
    const auto found = constants.find(fmt::format("{}{}_{}", side, index, field));
    return found == constants.end() ? nullptr : found->second;
  };
  return quantization_from(find("scale"), find("zp"));
}

}  // namespace

ConstantMethods find_constant_methods(const Program& program) {
  ConstantMethods constants;
  for (const Method& method : program.methods) {
    if (method.inputs.empty() && method.instructions.empty() && method.outputs.size() == 1) {
      constants.emplace(method.name, &method.values[method.outputs[0]]);
    }
  }
  return constants;
}

EdgeQuantization find_edge_quantization(const Method& method, const Dataflow& flow, const ConstantMethods& constants) {
  // Tensors that hold the same numbers are traced back to the first of them, which stands for all.
  std::map<ValueId, ValueId> first_holder;
  const auto holder = [&](ValueId id) {
    const auto found = first_holder.find(flow.origin(id));
    return found == first_holder.end() ? flow.origin(id) : found->second;
  };
  std::map<ValueId, std::optional<Quantization>> read_with;
  std::map<ValueId, std::optional<Quantization>> written_with;
  for (size_t i = 0; i < flow.calls.size(); ++i) {
    const auto& [arguments, results] = flow.calls[i];
    if (arguments.empty() || results.size() != 1) continue;
    const std::string_view name = base_name(operator_of(method, i));
    const Tensor* from = tensor_at(method, arguments[0]);
    const Tensor* to = tensor_at(method, results[0]);
    if (from == nullptr || to == nullptr) continue;
    if (only_rearranges(name) && from->type.dtype == to->type.dtype) first_holder[results[0]] = holder(arguments[0]);
    if ((name == "quantize_per_tensor" || name == "dequantize_per_tensor") && arguments.size() >= 3) {
      const auto found = quantization_from(&method.values[arguments[1]], &method.values[arguments[2]]);
      written_with[results[0]] = found;
      // A tensor that is quantised in two ways has no one scale.
      const auto [place, added] = read_with.emplace(holder(arguments[0]), found);
      if (!added && place->second != found) place->second.reset();
    }
  }

  const auto find_all = [&](const std::vector<ValueId>& ids, auto& known, std::string_view side) {
    std::vector<std::optional<Quantization>> all;
    for (const ValueId id : ids) {
      // The constant methods do not say which method they describe. Exporters write them for forward.
      const auto declared =
          method.name == "forward" ? from_constant_methods(constants, side, all.size()) : std::nullopt;
      all.push_back(declared ? declared : known[holder(id)]);
    }
    return all;
  };
  return {find_all(method.inputs, read_with, "input"), find_all(method.outputs, written_with, "output")};
}

}  // namespace ptekit
