// PyTorch's rules for the element type of a result.
#pragma once

#include <array>

#include "compile/operand.h"
#include "kernels/element.h"

namespace ptekit {

// An argument of arithmetic. A number, unlike a tensor with no axes, never decides a type within its kind.
struct Promotable {
  Operand value;
  bool is_number = false;
};

// torch.result_type.
DType result_type(const std::vector<Promotable>& arguments);

// float32 for integers and booleans, as for a division or a sine.
DType float_type_for(DType dtype);

// Whether every value of `narrow` is one of `wide`, and of the same kind: an integer type never fits a float.
bool holds(DType wide, DType narrow);

// Throws Unsupported, for an operator that has no kernel for the type.
[[noreturn]] void refuse_type(DType dtype);

// The types that most kernels are built for, and the place among them of the first that holds `dtype`.
inline constexpr std::array kWideTypes = {DType::Int32, DType::Int64, DType::Float32};
size_t wide_type_slot(DType dtype);

// What convolutions, matrix products and pooling compute in: float32, or int64 for any integer type.
DType layer_type_for(DType dtype);

// The least and the greatest value, which for a float are infinite.
double lowest_of(DType dtype);
double highest_of(DType dtype);

template <class T>
constexpr DType dtype_of() {
  if (std::is_same_v<T, bool> || std::is_same_v<T, device::Flag>) return DType::Bool;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? DType::Float32 : DType::Float64;
  if (sizeof(T) == 1) return std::is_signed_v<T> ? DType::Int8 : DType::UInt8;
  if (sizeof(T) == 2) return std::is_signed_v<T> ? DType::Int16 : DType::UInt16;
  return sizeof(T) == 4 ? DType::Int32 : DType::Int64;
}

}  // namespace ptekit
