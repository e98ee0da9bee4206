#include "report/value_text.h"

#include "base/text.h"

namespace ptekit {
namespace {

constexpr size_t kListItemsShown = 16;
constexpr size_t kStringBytesShown = 64;

template <class List, class Show>
std::string list_text(const List& list, Show show) {
  std::vector<std::string> items;
  for (size_t i = 0; i < std::min(list.size(), kListItemsShown); ++i) items.push_back(show(list[i]));
  if (list.size() > kListItemsShown) items.push_back(fmt::format("... {} more", list.size() - kListItemsShown));
  return fmt::format("[{}]", join(items));
}

// With a point or an exponent, to tell it from an integer.
std::string real_text(double number) {
  const std::string text = fmt::format("{}", number);
  return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
}

std::string flag_text(bool flag) { return flag ? "True" : "False"; }

}  // namespace

std::string type_with_order(const TensorType& type) {
  if (type.dim_order == contiguous_order(type.shape.size())) return to_string(type);
  return fmt::format("{} order [{}]", to_string(type), join(type.dim_order));
}

ValueText::ValueText(const Method& method, const std::vector<CallSides>& calls)
    : method_(method), variable_(method.values.size()) {
  for (const ValueId id : method.inputs) variable_[id] = true;
  for (const CallSides& call : calls) {
    for (const ValueId id : call.results) variable_[id] = items_of(method.values[id]).empty();
  }
}

std::string ValueText::operator()(ValueId id) const {
  if (id == kNoValue) return "None";
  const Value& value = method_.values[id];
  if (variable_[id] || std::holds_alternative<Tensor>(value)) return fmt::format("%{}", id);
  if (std::holds_alternative<None>(value)) return "None";
  if (const auto* number = std::get_if<int64_t>(&value)) return std::to_string(*number);
  if (const auto* flag = std::get_if<bool>(&value)) return flag_text(*flag);
  if (const auto* number = std::get_if<double>(&value)) return real_text(*number);
  if (const auto* text = std::get_if<std::string>(&value)) {
    const std::string_view shown = std::string_view(*text).substr(0, kStringBytesShown);
    return fmt::format("'{}'{}", printable(shown), shown.size() < text->size() ? "..." : "");
  }
  if (const auto* list = std::get_if<std::vector<double>>(&value)) return list_text(*list, real_text);
  if (const auto* list = std::get_if<std::vector<bool>>(&value)) return list_text(*list, flag_text);
  return list_text(items_of(value), [this](ValueId item) { return (*this)(item); });
}

}  // namespace ptekit
