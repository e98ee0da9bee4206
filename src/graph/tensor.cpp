#include "graph/tensor.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/text.h"

namespace ptekit {
namespace {

// Calls `action` with a zero of the C++ type that holds `dtype`.
template <class Action>
auto with_element_type(DType dtype, Action action) {
  switch (dtype) {
    case DType::Bool:
    case DType::UInt8:
      return action(uint8_t{});
    case DType::Int8:
      return action(int8_t{});
    case DType::Int16:
      return action(int16_t{});
    case DType::UInt16:
      return action(uint16_t{});
    case DType::Int32:
      return action(int32_t{});
    case DType::UInt32:
      return action(uint32_t{});
    case DType::Int64:
      return action(int64_t{});
    case DType::UInt64:
      return action(uint64_t{});
    case DType::Float32:
      return action(float{});
    case DType::Float64:
      return action(double{});
    default:
      unsupported("{} values are not supported; export the model with float32 or integer types", name_of(dtype));
  }
}

double from_half(uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  double magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
  return (bits >> 15) != 0 ? -magnitude : magnitude;
}

}  // namespace

DimOrder contiguous_order(size_t rank) {
  DimOrder order(rank);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

int64_t element_count(const Shape& shape) {
  if (shape.size() > kMaxRank) bad_input("a tensor has {} axes; the limit is {}", shape.size(), kMaxRank);
  // An empty axis does not excuse the others: strides are their product.
  int64_t count = 1;
  bool empty = false;
  for (const int64_t size : shape) {
    if (size < 0) bad_input("the shape {} has a negative size", to_string(shape));
    if (size > kMaxElements / count) bad_input("the shape {} has more than 2^40 elements", to_string(shape));
    empty = empty || size == 0;
    count *= std::max<int64_t>(size, 1);
  }
  return empty ? 0 : count;
}

Strides strides_of(const Shape& shape, const DimOrder& order) {
  Strides strides(shape.size());
  int64_t stride = 1;
  for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
    strides[*axis] = stride;
    stride *= std::max<int64_t>(shape[*axis], 1);
  }
  return strides;
}

bool same_layout(const Shape& shape, const Strides& first, const Strides& second) {
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1 && first[axis] != second[axis]) return element_count(shape) == 0;
  }
  return true;
}

std::string to_string(const Shape& shape) { return fmt::format("[{}]", join(shape)); }

TensorType contiguous_type(DType dtype, const Shape& shape) { return {dtype, shape, contiguous_order(shape.size())}; }

std::string to_string(const TensorType& type) {
  return fmt::format("{} {}", name_of(type.dtype), to_string(type.shape));
}

Array reordered(const Array& array, const DimOrder& order) {
  const TensorType& type = array.type;
  return {{type.dtype, type.shape, order},
          gather_dense(array.data.data(), size_of(type.dtype), type.shape, type.strides(), order)};
}

Bytes gather_dense(const uint8_t* first, int64_t element_size, const Shape& shape, const Strides& strides,
                   const DimOrder& order) {
  const int64_t bytes = element_count(shape) * element_size;
  if (bytes == 0) return {};
  if (same_layout(shape, strides, strides_of(shape, order))) return {first, first + bytes};
  Bytes dense(bytes);
  Shape position(shape.size());
  int64_t source = 0;
  for (int64_t at = 0; at < bytes; at += element_size) {
    std::memcpy(&dense[at], first + source * element_size, element_size);
    for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
      source += strides[*axis];
      if (++position[*axis] < shape[*axis]) break;
      source -= strides[*axis] * shape[*axis];
      position[*axis] = 0;
    }
  }
  return dense;
}

double element_at(DType dtype, ByteSpan data, int64_t index) {
  const auto read = [&](auto zero) { return read_at<decltype(zero)>(data, index * sizeof zero, "an element"); };
  if (dtype == DType::Float16) return from_half(read(uint16_t{}));
  if (dtype == DType::BFloat16) return std::bit_cast<float>(uint32_t{read(uint16_t{})} << 16);
  return with_element_type(dtype, [&](auto zero) { return static_cast<double>(read(zero)); });
}

Bytes element_bytes(DType dtype, double value) {
  if (dtype == DType::Bool) value = value != 0 ? 1 : 0;
  return with_element_type(dtype, [&](auto zero) {
    using T = decltype(zero);
    Bytes bytes;
    if constexpr (std::is_integral_v<T>) {
      // Out of its range, the conversion of a double is undefined, while that of an integer wraps.
      append_value(bytes, static_cast<T>(std::abs(value) < 0x1p63 ? static_cast<int64_t>(value) : 0));
    } else {
      append_value(bytes, static_cast<T>(value));
    }
    return bytes;
  });
}

}  // namespace ptekit
