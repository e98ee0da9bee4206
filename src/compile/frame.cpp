#include "compile/frame.h"

#include <algorithm>

#include "base/text.h"
#include "compile/layout.h"

namespace ptekit {
namespace {

// Where the exporter puts the buffers that it is asked to share between methods.
constexpr uint32_t kSharedStatePool = 2;

}  // namespace

bool admits_shape(const Tensor& declared, const Shape& shape) {
  if (declared.dynamism == Dynamism::Static) return shape == declared.type.shape;
  if (declared.dynamism == Dynamism::Unbounded) return shape.size() == declared.type.shape.size();
  return std::ranges::equal(shape, declared.type.shape, std::less_equal<>());
}

Frame::Frame(const Method& method, Builder& builder, SharedState& state)
    : method_(&method), builder_(&builder), state_(&state), bindings_(method.values.size()) {
  // State that shows by a name or an initial value comes first: its first use may be a write, or a view with neither.
  for (ValueId id = 0; id < std::ssize(method.values); ++id) {
    const auto* tensor = std::get_if<Tensor>(&method.values[id]);
    if (tensor == nullptr || !tensor->allocation || occupants_.contains(*tensor->allocation)) continue;
    if (tensor->data || (!tensor->name.empty() && !tensor->external)) state_for(id);
  }
}

const Tensor& Frame::checked_against(ValueId id, const Operand& operand) const {
  const auto* tensor = id == kNoValue ? nullptr : std::get_if<Tensor>(&declared(id));
  if (tensor == nullptr) bad_input("its result is a tensor, but value {} is not", id);
  if (operand.dtype != tensor->type.dtype || !admits_shape(*tensor, operand.shape)) {
    bad_input("its arguments give a {} {} result, but the file declares {}", name_of(operand.dtype),
              to_string(operand.shape), to_string(tensor->type));
  }
  return *tensor;
}

void Frame::bind(ValueId id, Binding binding) {
  if (std::holds_alternative<Tensor>(declared(id))) {
    if (!std::holds_alternative<Operand>(binding)) bad_input("its result is not a tensor, but value {} is", id);
    checked_against(id, std::get<Operand>(binding));
  }
  bindings_[id] = std::move(binding);
}

Binding Frame::get(ValueId id) {
  if (is_bound(id)) return bindings_[id];
  const Value& value = declared(id);
  if (const auto* integer = std::get_if<int64_t>(&value)) return *integer;
  if (const auto* boolean = std::get_if<bool>(&value)) return *boolean;
  if (const auto* real = std::get_if<double>(&value)) return *real;
  if (std::holds_alternative<Tensor>(value)) return unwritten_tensor(id);
  return None{};
}

bool Frame::is_constant(ValueId id) const {
  if (const auto* operand = std::get_if<Operand>(&bindings_[id])) return builder_->is_constant(*operand);
  const auto* tensor = std::get_if<Tensor>(&declared(id));
  if (tensor == nullptr) return false;
  if (!tensor->allocation) return tensor->data || tensor->type.elements() == 0;
  const auto base = occupants_.find(*tensor->allocation);
  return base != occupants_.end() && builder_->is_constant(base->second);
}

Operand Frame::unwritten_tensor(ValueId id) {
  const auto& tensor = std::get<Tensor>(declared(id));
  if (tensor.type.elements() == 0) return builder_->constant(tensor.type, {});
  if (tensor.external && !tensor.data) {
    bad_input("the tensor '{}' is stored in a .ptd file; name that file with --data", printable(tensor.name));
  }
  if (tensor.allocation) {
    read_unwritten_.insert(id);
    const std::optional<Operand> view = view_of_occupant(tensor);
    return view ? *view : state_for(id);
  }
  if (!tensor.data) bad_input("value {} is read before anything has written it; export the model again", id);
  Operand constant = builder_->borrowed_constant(tensor.type, *tensor.data);
  bind(id, constant);
  return constant;
}

std::optional<Operand> Frame::view_of_occupant(const Tensor& view) {
  const auto found = occupants_.find(*view.allocation);
  if (found == occupants_.end()) return std::nullopt;
  const Operand& base = found->second;
  if (base.dtype != view.type.dtype || base.elements() != view.type.elements()) return std::nullopt;
  return reshaped(*builder_, base, view.type.shape);
}

Operand Frame::state_for(ValueId id) {
  const auto& tensor = std::get<Tensor>(declared(id));
  const auto [pool, offset] = *tensor.allocation;
  const std::string place = fmt::format("{}:{}:{}", pool == kSharedStatePool ? "" : method_->name, pool, offset);
  const std::string& owner = tensor.name.empty() ? place : tensor.name;
  const auto [entry, is_new] = state_->try_emplace(fmt::format("{} {}", owner, to_string(tensor.type)));
  if (is_new) {
    entry->second = builder_->state(tensor.type, tensor.data.value_or(ByteSpan{}));
    builder_->buffer_of(entry->second).name = owner;
    builder_->buffer_of(entry->second).is_guessed_state =
        !tensor.data && tensor.name.empty() && pool != kSharedStatePool;
  }
  occupy(id, entry->second);
  return entry->second;
}

void Frame::occupy(ValueId id, const Operand& operand) {
  const auto& tensor = std::get<Tensor>(declared(id));
  if (!tensor.allocation || operand.elements() == 0) return;
  const Allocation start = *tensor.allocation;
  auto covered = occupants_.lower_bound(start);
  while (covered != occupants_.end() && covered->first.pool == start.pool &&
         covered->first.offset - start.offset < static_cast<uint64_t>(operand.bytes())) {
    covered = occupants_.erase(covered);
  }
  occupants_.emplace(start, operand);
}

void Frame::assign(ValueId id, const Operand& result) {
  const Tensor& tensor = checked_against(id, result);
  const auto occupant = tensor.allocation ? occupants_.find(*tensor.allocation) : occupants_.end();
  if (occupant != occupants_.end() && builder_->is_state(occupant->second)) {
    const Operand& state = occupant->second;
    // Guessed state is updated in place. Any other value that is planned there only reuses the memory.
    const bool updates_it = !builder_->buffer_of(state).is_guessed_state || read_unwritten_.contains(id);
    if (updates_it && state.dtype == result.dtype && state.elements() == result.elements()) {
      const Operand source = result.buffer == state.buffer ? copied(*builder_, result, result.order()) : result;
      emit_copy(*builder_, reshaped(*builder_, source, state.shape), state);
      bindings_[id] = None{};  // read as a view of the state from now on
      return;
    }
  }
  // State changes under its views, so a result keeps its own copy.
  const Operand value = builder_->is_state(result) ? copied(*builder_, result, result.order()) : result;
  occupy(id, value);
  bind(id, value);
}

}  // namespace ptekit
