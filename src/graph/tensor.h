// Shapes and memory orders.
//
// A shape is always the one that PyTorch shows. A dim order lists the axes from the outermost in memory to the
// innermost, so a channels-last image has the shape [N, C, H, W] and the dim order [0, 2, 3, 1].
#pragma once

#include <string>
#include <vector>

#include "base/bytes.h"
#include "graph/dtype.h"

namespace ptekit {

using Shape = std::vector<int64_t>;
using Strides = std::vector<int64_t>;  // in elements
using DimOrder = std::vector<uint8_t>;

constexpr size_t kMaxRank = 16;
constexpr int64_t kMaxElements = int64_t{1} << 40;

DimOrder contiguous_order(size_t rank);
inline DimOrder channels_last_order() { return {0, 2, 3, 1}; }

// Throws BadInput for a negative size, or past kMaxRank or kMaxElements, so the result never overflows.
int64_t element_count(const Shape& shape);

Strides strides_of(const Shape& shape, const DimOrder& order);

// Whether both put each element in the same place. Strides of axes of size 1 do not matter.
bool same_layout(const Shape& shape, const Strides& first, const Strides& second);

// "[1, 3, 96, 96]"
std::string to_string(const Shape& shape);

struct TensorType {
  DType dtype = DType::Float32;
  Shape shape;
  DimOrder dim_order;  // a permutation of the axes

  int64_t elements() const { return element_count(shape); }
  int64_t bytes() const { return elements() * size_of(dtype); }
  Strides strides() const { return strides_of(shape, dim_order); }
  bool operator==(const TensorType&) const = default;
};

TensorType contiguous_type(DType dtype, const Shape& shape);

// "float32 [1, 3, 96, 96]"
std::string to_string(const TensorType& type);

// A tensor with its values, as a user gives or gets it.
struct Array {
  TensorType type;
  Bytes data;
};

// The same values in another memory order.
Array reordered(const Array& array, const DimOrder& order);

// Copies strided elements of `element_size` bytes, starting at `first`, into a dense tensor in `order`.
Bytes gather_dense(const uint8_t* first, int64_t element_size, const Shape& shape, const Strides& strides,
                   const DimOrder& order);

// The element at a position in memory. Throws Unsupported for the packed and 8-bit float types.
double element_at(DType dtype, ByteSpan data, int64_t index);

// `value`, converted as C++ does, as the bytes of one element.
Bytes element_bytes(DType dtype, double value);

// How the integers of a quantised tensor stand for real numbers: (q - zero_point) * scale.
struct Quantization {
  double scale = 1;
  int64_t zero_point = 0;
  bool operator==(const Quantization&) const = default;
};

}  // namespace ptekit
