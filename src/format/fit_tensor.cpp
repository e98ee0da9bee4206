#include "format/fit_tensor.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/error.h"

namespace ptekit {
namespace {

Shape without_leading_ones(const Shape& shape) {
  return {std::ranges::find_if(shape, [](int64_t size) { return size != 1; }), shape.end()};
}

bool same_but_for_batch(const Shape& first, const Shape& second) {
  return without_leading_ones(first) == without_leading_ones(second);
}

// The shape of an image, or a batch of them, with the channels moved from the end to before the height.
Shape with_channels_first(Shape shape) {
  if (shape.size() >= 3) std::rotate(shape.end() - 3, shape.end() - 1, shape.end());
  return shape;
}

std::string shape_advice(const Shape& given, const Shape& wanted) {
  if (same_but_for_batch(with_channels_first(given), wanted)) {
    return "the file is NHWC and the model is NCHW, so save numpy.moveaxis(x, -1, -3)";
  }
  if (same_but_for_batch(given, with_channels_first(wanted))) {
    return "the file is NCHW and the model is NHWC, so save numpy.moveaxis(x, -3, -1)";
  }
  if (element_count(given) == element_count(wanted)) {
    return fmt::format("if the elements are in the right order, save x.reshape({})", to_string(wanted));
  }
  if (!given.empty() && same_but_for_batch({given.begin() + 1, given.end()}, wanted)) {
    return fmt::format("it looks like {} samples, where one is needed", given[0]);
  }
  return fmt::format("that is {} elements for {}, so save it in the shape that PyTorch shows", element_count(given),
                     element_count(wanted));
}

// The values that a type holds without loss. Doubles carry them here, so integers stop at 2^53.
std::pair<double, double> exact_range(DType dtype) {
  const int bits = 8 * static_cast<int>(size_of(dtype));
  constexpr double kExact = 0x1p53 - 1;
  switch (dtype) {
    case DType::Bool:
      return {0, 1};
    case DType::UInt8:
    case DType::QUInt8:
    case DType::UInt16:
    case DType::UInt32:
    case DType::UInt64:
      return {0, std::min(std::ldexp(1, bits) - 1, kExact)};
    case DType::Float32:
      return {-std::numeric_limits<float>::max(), std::numeric_limits<float>::max()};
    case DType::Float64:
      return {-std::numeric_limits<double>::max(), std::numeric_limits<double>::max()};
    default:
      return {std::max(-std::ldexp(1, bits - 1), -kExact), std::min(std::ldexp(1, bits - 1) - 1, kExact)};
  }
}

Bytes converted_elements(const Array& array, const TensorType& wanted) {
  const DType from = array.type.dtype;
  const auto refuse = [&](const std::string& why) {
    bad_input("holds {}, but the model's tensor is {}; {}", to_string(array.type), to_string(wanted), why);
  };
  const std::string cast = fmt::format("astype('{}')", name_of(wanted.dtype));
  if (is_float(from) && !is_float(wanted.dtype)) refuse("round or quantise the values, and save them with " + cast);
  if (is_float(wanted.dtype) && size_of(wanted.dtype) < 4) refuse("round the values with " + cast);

  const auto [lowest, highest] = exact_range(wanted.dtype);
  const auto [lowest_read, highest_read] = exact_range(from);
  Bytes data;
  for (int64_t index = 0; index < array.type.elements(); ++index) {
    const double value = element_at(from, array.data, index);
    bool fits = !std::isfinite(value) || (value >= lowest && value <= highest);
    if (!is_float(from)) fits = fits && value >= lowest_read && value <= highest_read;
    if (!is_float(from) && wanted.dtype == DType::Float32) fits = fits && static_cast<float>(value) == value;
    if (!fits)
      refuse(fmt::format("element {} is {}, which would change; if that is meant, use {}", index, value, cast));
    append(data, element_bytes(wanted.dtype, value));
  }
  return data;
}

}  // namespace

Array fit_tensor(Array array, const TensorType& wanted) {
  if (!same_but_for_batch(array.type.shape, wanted.shape)) {
    bad_input("holds {}, but the model's tensor is {}; {}", to_string(array.type), to_string(wanted),
              shape_advice(array.type.shape, wanted.shape));
  }
  array = reordered(array, contiguous_order(array.type.shape.size()));
  if (array.type.dtype != wanted.dtype) array.data = converted_elements(array, wanted);
  array.type = contiguous_type(wanted.dtype, wanted.shape);
  return reordered(array, wanted.dim_order);
}

}  // namespace ptekit
