// What all cases share, and the elementwise ones.
#include "support/int8_cases.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ptekit::testing {

Int8Cases::Scale Int8Cases::scale_of(double value) {
  int exponent = 0;
  return {static_cast<int64_t>(std::ldexp(std::frexp(value, &exponent), 31)), exponent};
}

int64_t Int8Cases::rescaled(int64_t value, Scale scale) {
  const int64_t product = ((value << std::max<int64_t>(scale.shift, 0)) * scale.multiplier + (1 << 30)) >> 31;
  return std::llround(std::ldexp(product, std::min<int>(scale.shift, 0)));
}

int8_t Int8Cases::requantized(int64_t sum, Scale scale, const Range& range) {
  return static_cast<int8_t>(std::clamp(rescaled(sum, scale) + range.zero_point, range.min, range.max));
}

// Spreads the outputs over their range, so that neither clamping nor rounding hides a wrong sum.
Int8Cases::Scale Int8Cases::scale_for_sum_of(int64_t terms) {
  return scale_of(random_.real(0.3, 1.5) / (100 * std::sqrt(static_cast<double>(terms))));
}

int64_t Int8Cases::zero_point() { return random_.one_in(3) ? INT8_MIN : random_.between(INT8_MIN, INT8_MAX); }

Int8Cases::Range Int8Cases::range() {
  const int64_t zero = zero_point();
  return random_.pick<Range>({{zero, INT8_MIN, INT8_MAX},
                              {zero, INT8_MIN, INT8_MAX},
                              {zero, zero, INT8_MAX},
                              {zero, random_.between(INT8_MIN, -20), random_.between(20, INT8_MAX)}});
}

void Int8Cases::begin(const std::string& description) {
  suites_.push_back({fmt::format("{}: {}", suites_.size(), description), {TestCase{}}});
  builder_.begin_method(suites_.back().method);
}

TensorRef Int8Cases::input(const Array& array) {
  suites_.back().cases[0].inputs.push_back(array);
  return builder_.input(array.type);
}

void Int8Cases::finish(const std::string& op, const std::vector<Argument>& arguments, const Array& expected) {
  builder_.output(builder_.call(fmt::format("cortex_m::{}.out", op), arguments, expected.type));
  suites_.back().cases[0].expected.push_back(expected);
}

Program Int8Cases::program() const {
  Program program = builder_.program();
  program.test_suites = suites_;
  return program;
}

// In the memory order of `result`, which has the rank of `array`.
std::vector<int64_t> Int8Cases::broadcast_values(const Array& array, const TensorType& result) {
  Strides strides = array.type.strides();
  for (size_t axis = 0; axis < strides.size(); ++axis) strides[axis] *= array.type.shape[axis] == 1 ? 0 : 1;
  const auto values = elements_of<int8_t>(gather_dense(array.data.data(), 1, result.shape, strides, result.dim_order));
  return {values.begin(), values.end()};
}

void Int8Cases::add(const TensorType& first, const TensorType& second) {
  begin(fmt::format("add {} {}", to_string(first), to_string(second)));
  const TensorType& type = first.elements() >= second.elements() ? first : second;
  const Array a = random_.bytes(first);
  const Array b = random_.bytes(second);
  const double a_step = random_.real(0.05, 1);
  const double b_step = random_.one_in(5) ? a_step : random_.real(0.05, 1);
  const double common = 2 * std::max(a_step, b_step);
  const Scale a_scale = scale_of(a_step / common);
  Scale b_scale = scale_of(b_step / common);
  if (random_.one_in(3)) b_scale.multiplier = -b_scale.multiplier;  // a subtraction
  const Scale scale = scale_of(common / (random_.pick({common, random_.real(0.5, 2)}) * (1 << 20)));
  const int64_t a_zero = zero_point();
  const int64_t b_zero = zero_point();
  const Range out = range();

  std::vector<int8_t> expected(type.elements());
  std::ranges::transform(
      broadcast_values(a, type), broadcast_values(b, type), expected.begin(), [&](int64_t x, int64_t y) {
        return requantized(rescaled((x - a_zero) << 20, a_scale) + rescaled((y - b_zero) << 20, b_scale), scale, out);
      });
  finish("quantized_add",
         {input(a), a_zero, a_scale.multiplier, a_scale.shift, input(b), b_zero, b_scale.multiplier, b_scale.shift,
          out.zero_point, scale.multiplier, scale.shift, out.min, out.max},
         array_of(type, expected));
}

void Int8Cases::multiply(const TensorType& first, const TensorType& second) {
  begin(fmt::format("multiply {} {}", to_string(first), to_string(second)));
  const TensorType& type = first.elements() >= second.elements() ? first : second;
  const Array a = random_.bytes(first);
  const Array b = random_.bytes(second);
  const Scale scale = scale_for_sum_of(1);
  const int64_t a_zero = zero_point();
  const int64_t b_zero = zero_point() - (random_.one_in(3) ? 300 : 0);  // as in a hardswish
  const Range out = {zero_point(), INT8_MIN, INT8_MAX};

  std::vector<int8_t> expected(type.elements());
  std::ranges::transform(broadcast_values(a, type), broadcast_values(b, type), expected.begin(),
                         [&](int64_t x, int64_t y) { return requantized((x - a_zero) * (y - b_zero), scale, out); });
  finish("quantized_mul", {input(a), a_zero, input(b), b_zero, out.zero_point, scale.multiplier, scale.shift},
         array_of(type, expected));
}

void Int8Cases::quantize(int64_t count) {
  begin(fmt::format("quantize {}", count));
  const auto scale = static_cast<float>(random_.one_in(4) ? 0.125 : random_.real(0.001, 3));
  const Range out = range();
  std::vector<float> values;
  std::vector<int8_t> expected;
  for (int64_t i = 0; i < count; ++i) {
    // Halves and their neighbours show a wrong rounding.
    const float half = (static_cast<float>(random_.between(-260, 260)) + 0.5F) * scale;
    const float special = random_.pick<float>({0, -0.0F, 1e-42F, 1e30F, -3e38F, INFINITY, -INFINITY, NAN});
    const float plain = static_cast<float>(random_.real(-200, 200)) * scale;
    values.push_back(
        random_.pick({plain, plain, half, std::nextafter(half, 0.0F), std::nextafter(half, 2 * half), special}));
    const float steps = std::isnan(values[i]) ? 0 : std::nearbyint(values[i] * (1 / scale));
    expected.push_back(static_cast<int8_t>(std::clamp<double>(double{steps} + out.zero_point, out.min, out.max)));
  }
  finish("quantize_per_tensor",
         {input(array_of(contiguous_type(DType::Float32, {count}), values)), double{scale}, out.zero_point, out.min,
          out.max, int64_t{1}},
         array_of(contiguous_type(DType::Int8, {count}), expected));
}

void Int8Cases::dequantize(int64_t count) {
  begin(fmt::format("dequantize {}", count));
  const auto scale = static_cast<float>(random_.real(0.001, 3));
  const int64_t zero = zero_point();
  const Array x = random_.bytes(contiguous_type(DType::Int8, {count}));
  std::vector<float> expected;
  for (const int8_t q : elements_of<int8_t>(x.data)) expected.push_back(static_cast<float>(q - zero) * scale);
  finish("dequantize_per_tensor", {input(x), double{scale}, zero, int64_t{INT8_MIN}, int64_t{INT8_MAX}, int64_t{1}},
         array_of(contiguous_type(DType::Float32, {count}), expected));
}

}  // namespace ptekit::testing
