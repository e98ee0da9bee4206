#include "format/quantized_values.h"

#include <algorithm>
#include <cmath>

namespace ptekit {
namespace {

std::pair<double, double> integer_range(DType dtype) {
  if (is_float(dtype)) dtype = DType::Int8;
  const double count = std::ldexp(1, 8 * static_cast<int>(size_of(dtype)));
  const bool is_unsigned = dtype == DType::UInt8 || dtype == DType::UInt16 || dtype == DType::UInt32;
  return is_unsigned ? std::pair(0.0, count - 1) : std::pair(-count / 2, count / 2 - 1);
}

double unclipped_level(float value, const Quantization& quantization) {
  const float steps = std::nearbyint(value * (1 / static_cast<float>(quantization.scale)));
  return (std::isnan(steps) ? 0.0 : steps) + static_cast<double>(quantization.zero_point);
}

}  // namespace

std::pair<double, double> real_range(DType dtype, const Quantization& quantization) {
  const auto [lowest, highest] = integer_range(dtype);
  const auto zero = static_cast<double>(quantization.zero_point);
  return {(lowest - zero) * quantization.scale, (highest - zero) * quantization.scale};
}

Array quantized(const Array& values, DType dtype, const Quantization& quantization) {
  const auto [lowest, highest] = integer_range(dtype);
  const int64_t size = size_of(dtype);
  Array array{{dtype, values.type.shape, values.type.dim_order}, Bytes(values.type.elements() * size)};
  uint8_t* next = array.data.data();
  for (const float value : elements_of<float>(values.data)) {
    const int64_t level = std::llround(std::clamp(unclipped_level(value, quantization), lowest, highest));
    std::memcpy(next, &level, size);
    next += size;
  }
  return array;
}

int64_t count_clipped(const Array& values, DType dtype, const Quantization& quantization) {
  const std::pair<double, double> range = integer_range(dtype);
  return std::ranges::count_if(elements_of<float>(values.data), [&](float value) {
    const double level = unclipped_level(value, quantization);
    return level < range.first || level > range.second;
  });
}

std::vector<double> real_values(const Array& array, const std::optional<Quantization>& quantization) {
  const Array plain = reordered(array, contiguous_order(array.type.shape.size()));
  const Quantization meaning = quantization && !is_float(plain.type.dtype) ? *quantization : Quantization();
  std::vector<double> values(plain.type.elements());
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    values[i] = (element_at(plain.type.dtype, plain.data, i) - static_cast<double>(meaning.zero_point)) * meaning.scale;
  }
  return values;
}

}  // namespace ptekit
