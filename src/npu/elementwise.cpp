// Elementwise operations: what each does to its operands, and which scales it heeds.
#include <algorithm>
#include <bit>

#include "npu/activation.h"
#include "npu/faults.h"
#include "npu/feature_map.h"
#include "npu/operands.h"
#include "npu/operations.h"
#include "npu/scale_registers.h"

namespace ptekit::npu {
namespace {

// clang-format off
enum class Elementwise : uint16_t {
  Mul, Add, Sub, Min, Max, LeakyRelu, Abs, Clz, Shr, Shl,  // the U55 and U65 have only these
  Div = 11, Equal = 16, NotEqual, GreaterEqual, Greater, And = 33, Or, Xor, Not, AndNot = 42,
};
// clang-format on

bool is_any_of(Elementwise mode, std::initializer_list<Elementwise> modes) {
  return std::ranges::find(modes, mode) != modes.end();
}

int shift_count(int64_t count) {
  if (count < 0 || count > 63) not_modelled("a shift by {} bits", count);
  return static_cast<int>(count);
}

int64_t quotient(int64_t dividend, int64_t divisor) {
  if (divisor == 0) not_modelled("the result of a division by zero");
  return dividend / divisor;
}

// Leaves the results in operands.a. A true comparison has all bits set.
void compute_elementwise(const Machine& machine, Elementwise mode, Operands& operands) {
  std::vector<int64_t>& values = operands.a.values;
  const auto unary = [&](auto function) { std::ranges::transform(values, values.begin(), function); };
  const auto binary = [&](auto function) {
    std::ranges::transform(values, operands.b.values, values.begin(), function);
  };
  const auto compare = [&](auto holds) { binary([&](int64_t a, int64_t b) { return holds(a, b) ? -1 : 0; }); };
  const Scale output = global_scale(machine);
  const int bits = element_type(machine, Map::Ifm).bits;
  using enum Elementwise;
  switch (mode) {
    case Mul:
      return binary([](int64_t a, int64_t b) { return Scale{b}(a); });
    case Add:
      return binary(std::plus<>());
    case Sub:
      return binary(std::minus<>());
    case Min:
      return binary([](int64_t a, int64_t b) { return std::min(a, b); });
    case Max:
      return binary([](int64_t a, int64_t b) { return std::max(a, b); });
    case LeakyRelu:
      if (machine.config.is_u85()) break;
      return unary([&](int64_t a) { return a < 0 ? output(a) : a; });
    case Abs:
      return unary([](int64_t a) { return std::abs(a); });
    case Clz:
      if (bits != 32) not_modelled("the leading zeros of {}-bit values", bits);
      return unary([](int64_t a) { return std::countl_zero(static_cast<uint32_t>(a)); });
    case Shr:
      return binary([&](int64_t a, int64_t b) { return Scale{1, shift_count(b), output.rounding}(a); });
    case Shl:
      return binary([](int64_t a, int64_t b) { return a << shift_count(b); });
    case Div:
      return binary(quotient);
    case Equal:
      return compare(std::equal_to<>());
    case NotEqual:
      return compare(std::not_equal_to<>());
    case GreaterEqual:
      return compare(std::greater_equal<>());
    case Greater:
      return compare(std::greater<>());
    case And:
      return binary(std::bit_and<>());
    case Or:
      return binary(std::bit_or<>());
    case Xor:
      return binary(std::bit_xor<>());
    case Not:
      return unary(std::bit_not<>());
    case AndNot:
      return binary([](int64_t a, int64_t b) { return a & ~b; });
  }
  not_modelled("elementwise mode {}", static_cast<int>(mode));
}

Scale elementwise_output_scale(const Machine& machine, Elementwise mode) {
  using enum Elementwise;
  const bool is_u85 = machine.config.is_u85();
  if (is_u85 ? is_any_of(mode, {Shr, Shl, Div}) : !is_any_of(mode, {Mul, Add, Sub, Abs})) return {};
  if (!uses_global_scale(machine)) not_modelled("an elementwise operation with a scale for each channel");
  Scale scale = global_scale(machine);
  const bool wide_input = element_type(machine, Map::Ifm).bits == 32;
  if (mode == Mul && wide_input) scale.multiplier = 1;  // the multiplier is busy with the operands
  if (!is_u85 && scale.multiplier != 1 && (wide_input || element_type(machine, Map::Ofm).bits == 32)) {
    not_modelled("a 32-bit elementwise operation with the multiplier {}", scale.multiplier);
  }
  return scale;
}

}  // namespace

void combine_elementwise(Machine& machine, const NpuCommand& command) {
  using enum Elementwise;
  const auto mode = static_cast<Elementwise>(command.parameter);
  const bool is_u85 = machine.config.is_u85();
  if (npu_operation_mode(command).empty() || (!is_u85 && mode > Shl)) {
    not_modelled("elementwise mode {}", command.parameter);
  }
  Operands operands = read_operands(machine, !is_any_of(mode, {LeakyRelu, Abs, Clz, Not}));
  if (is_u85 && !is_any_of(mode, {Mul, Div})) scale_u85_operands(machine, operands);
  if (!is_u85 && is_any_of(mode, {Add, Sub})) scale_u55_addends(machine, operands);
  compute_elementwise(machine, mode, operands);
  const Scale scale = elementwise_output_scale(machine, mode);
  for (int64_t& value : operands.a.values) value = scale(value);
  activate_and_write(machine, std::move(operands.a));
}

}  // namespace ptekit::npu
