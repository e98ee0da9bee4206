#include "analyse/calls.h"

#include <algorithm>

namespace ptekit {
namespace {

CallSides split_kernel_call(const Method& method, const KernelCall& call) {
  if (call.args.empty()) return {};
  CallSides sides{{call.args.begin(), call.args.end() - 1}, {call.args.back()}};
  const auto ends_with = [&](std::span<const ValueId> ids) {
    return ids.size() <= sides.arguments.size() && std::equal(ids.rbegin(), ids.rend(), sides.arguments.rbegin());
  };
  const std::span<const ValueId> returned = items_of(method.values[call.args.back()]);
  if (!returned.empty() && ends_with(returned)) sides.results.assign(returned.begin(), returned.end());
  // An operator that works in place returns an argument that it also reads.
  const bool in_place = method.operators[call.op].name.ends_with('_');
  if (!in_place && ends_with(sides.results)) sides.arguments.resize(sides.arguments.size() - sides.results.size());
  return sides;
}

CallSides split_delegate_call(const Method& method, const DelegateCall& call, const std::vector<bool>& filled) {
  const auto is_input = [&](ValueId id) {
    const Tensor* tensor = tensor_at(method, id);
    return filled[id] || tensor == nullptr || tensor->data || tensor->external;
  };
  // From the back, since state is an input that nothing has filled either.
  const auto first_result = std::find_if(call.args.rbegin(), call.args.rend(), is_input).base();
  return {{call.args.begin(), first_result}, {first_result, call.args.end()}};
}

}  // namespace

const Tensor* tensor_at(const Method& method, ValueId id) { return std::get_if<Tensor>(&method.values[id]); }

std::span<const ValueId> items_of(const Value& value) {
  if (const auto* list = std::get_if<TensorList>(&value)) return list->items;
  if (const auto* list = std::get_if<IntList>(&value)) return list->items;
  return {};
}

std::vector<CallSides> split_calls(const Method& method) {
  std::vector<bool> filled(method.values.size());
  for (const ValueId id : method.inputs) filled[id] = true;
  std::vector<CallSides> calls;
  calls.reserve(method.instructions.size());
  for (const Instruction& instruction : method.instructions) {
    CallSides& sides = calls.emplace_back();
    if (const auto* kernel = std::get_if<KernelCall>(&instruction)) {
      sides = split_kernel_call(method, *kernel);
    } else if (const auto* delegate = std::get_if<DelegateCall>(&instruction)) {
      sides = split_delegate_call(method, *delegate, filled);
    } else if (const auto* move = std::get_if<Move>(&instruction)) {
      sides = {{move->from}, {move->to}};
    } else if (const auto* jump = std::get_if<JumpIfFalse>(&instruction)) {
      sides.arguments = {jump->condition};
    } else {
      sides.arguments = {std::get<Free>(instruction).value};
    }
    std::erase(sides.results, kNoValue);
    for (const ValueId id : sides.results) {
      if (filled[id]) continue;
      filled[id] = true;
      for (const ValueId item : items_of(method.values[id])) {
        if (item != kNoValue) filled[item] = true;
      }
    }
  }
  return calls;
}

std::vector<bool> used_values(const Method& method) {
  std::vector<bool> used(method.values.size());
  const auto mark = [&](const std::vector<ValueId>& ids) {
    for (const ValueId id : ids) used[id] = true;
  };
  mark(method.inputs);
  mark(method.outputs);
  for (const CallSides& call : split_calls(method)) {
    mark(call.arguments);
    mark(call.results);
  }
  for (size_t id = 0; id < used.size(); ++id) {
    if (!used[id]) continue;
    for (const ValueId item : items_of(method.values[id])) {
      if (item != kNoValue) used[item] = true;
    }
  }
  return used;
}

}  // namespace ptekit
