#include "backend/generic/int8/addition.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>

#include "backend/generic/int8/binary.h"

namespace ptekit {
namespace {

using device::AffineAdd;
using device::QuantizedAdd;

// `affine` with an offset that makes it equal the addition for every pair, if there is one.
std::optional<AffineAdd> with_exact_offset(AffineAdd affine, const QuantizedAdd& add) {
  const int64_t largest_product = 128 * (std::abs(int64_t{affine.first_factor}) + std::abs(affine.second_factor));
  int64_t lowest = INT32_MIN + largest_product;
  int64_t highest = INT32_MAX - largest_product;
  const int64_t unit = int64_t{1} << affine.shift;
  for (int32_t a = INT8_MIN; a <= INT8_MAX && lowest <= highest; ++a) {
    for (int32_t b = INT8_MIN; b <= INT8_MAX; ++b) {
      const int8_t result = add(a, b);
      const int64_t offset = result * unit - int64_t{a} * affine.first_factor - int64_t{b} * affine.second_factor;
      if (result > add.range.min) lowest = std::max(lowest, offset);
      if (result < add.range.max) highest = std::min(highest, offset + unit - 1);
    }
  }
  if (lowest > highest) return std::nullopt;
  affine.offset = narrow(lowest);
  return affine;
}

std::optional<AffineAdd> find_affine(const QuantizedAdd& add) {
  const double common = std::ldexp(real_value_of(add.scale), QuantizedAdd::kFractionBits);
  const double first = real_value_of(add.first.scale) * common;
  const double second = real_value_of(add.second.scale) * (add.subtracts != 0 ? -common : common);
  const double middle = add.range.zero_point - first * add.first.zero_point - second * add.second.zero_point;
  const double largest = std::abs(middle) + 128 * (std::abs(first) + std::abs(second)) + 2;
  const int shift = 30 - std::ilogb(largest);
  if (shift < 0) return std::nullopt;
  // Each factor is rounded to the nearest first, and then the other way.
  const auto roundings = [&](double factor) {
    const double exact = std::ldexp(factor, shift);
    const auto nearest = static_cast<int32_t>(std::lround(exact));
    return std::array{nearest, nearest < exact ? nearest + 1 : nearest - 1};
  };
  for (const int32_t first_factor : roundings(first)) {
    for (const int32_t second_factor : roundings(second)) {
      const AffineAdd guess{first_factor, second_factor, 0, shift, add.range.min, add.range.max};
      if (const std::optional<AffineAdd> affine = with_exact_offset(guess, add)) return affine;
    }
  }
  return std::nullopt;
}

}  // namespace

// Each plan and each band of a cascade asks again.
std::optional<AffineAdd> as_affine(const QuantizedAdd& add) {
  using Key = std::array<int32_t, sizeof add / sizeof(int32_t)>;
  thread_local std::map<Key, std::optional<AffineAdd>> known;
  const auto [entry, is_new] = known.try_emplace(std::bit_cast<Key>(add));
  if (is_new) entry->second = find_affine(add);
  return entry->second;
}

template <class Integer>
std::optional<device::scalar::AddEstimate<Integer>> weighted_sum_of(const device::Addition<Integer>& add) {
  using Sum = device::scalar::AddEstimate<Integer>;
  constexpr double kOne = 1 << Sum::kFractionBits;
  constexpr double kLargest = -double{std::numeric_limits<Integer>::min()};
  constexpr double kRoom = 1 << device::Addition<Integer>::kFractionBits;

  // Nothing may wrap on the long way either.
  const auto wraps = [](double value, device::Rescale scale) {
    return std::ldexp(value, std::max(scale.shift, 0)) >= INT32_MAX;
  };
  double largest_sum = 2;
  for (const auto& [zero_point, scale] : {add.first, add.second}) {
    const double largest = (kLargest + std::abs(static_cast<double>(zero_point))) * kRoom;
    if (wraps(largest, scale)) return std::nullopt;
    largest_sum += largest * std::abs(real_value_of(scale));
  }
  if (wraps(largest_sum, add.scale)) return std::nullopt;

  // Each input is rescaled to within 3/4, the sum is rounded once before its last shift, and so are the factors.
  const double unit = real_value_of(add.scale) * kOne;
  const double early_rounding = add.scale.shift < 0 ? std::ldexp(kOne / 2, add.scale.shift) : 0;
  const double error = 1.5 * std::abs(unit) + early_rounding + std::ldexp(kLargest, -Sum::kFineBits) + 2;
  if (error >= Sum::kDoubt / 2.0) return std::nullopt;

  const double first = real_value_of(add.first.scale) * kRoom * unit;
  const double second = real_value_of(add.second.scale) * kRoom * (add.subtracts != 0 ? -unit : unit);
  const double offset = (add.range.zero_point + 0.5) * kOne + Sum::kDoubt / 2.0 - first * add.first.zero_point -
                        second * add.second.zero_point;
  if (kLargest * (std::abs(first) + std::abs(second) + 2) + std::abs(offset) >= INT32_MAX) return std::nullopt;
  Sum sum{narrow(std::llround(first)), narrow(std::llround(second)), narrow(std::llround(offset))};
  if constexpr (Sum::kFineBits != 0) {
    sum.fine_first = narrow(std::llround(std::ldexp(first - sum.first, Sum::kFineBits)));
    sum.fine_second = narrow(std::llround(std::ldexp(second - sum.second, Sum::kFineBits)));
  }
  return sum;
}

template std::optional<device::scalar::AddEstimate<int8_t>> weighted_sum_of(const device::Addition<int8_t>&);
template std::optional<device::scalar::AddEstimate<int16_t>> weighted_sum_of(const device::Addition<int16_t>&);

Int8Addition::Int8Addition(const Operand& a, const Operand& b, const device::QuantizedAdd& arithmetic)
    : add(arithmetic) {
  const TensorType type = binary_result_type(a, b);
  first = broadcast_to(a, type.shape);
  second = broadcast_to(b, type.shape);
  order_ = type.dim_order;
}

}  // namespace ptekit
