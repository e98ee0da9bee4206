// Single elements of any type, for kernels that are templates on it.
#pragma once

#include "runtime/kernel.h"

#define PTEKIT_UNROLL _Pragma("GCC unroll 8")

namespace ptekit::device {

// A boolean as it lies in memory. Unlike bool, it may hold any byte.
enum Flag : uint8_t {};

// The arena reuses memory between types, even within one step.
template <class T>
struct __attribute__((may_alias)) Aliased {
  T value;
};

template <class T>
PTEKIT_INLINE T load_element(const uint8_t* at) {
  return reinterpret_cast<const Aliased<T>*>(at)->value;
}

template <class T>
PTEKIT_INLINE void store_element(uint8_t* at, T value) {
  reinterpret_cast<Aliased<T>*>(at)->value = value;
}

template <class T>
constexpr bool kIsFloat = false;
template <>
inline constexpr bool kIsFloat<float> = true;
template <>
inline constexpr bool kIsFloat<double> = true;

template <class T>
PTEKIT_INLINE bool is_nan(T value) {
  if constexpr (kIsFloat<T>) {
    return __builtin_isnan(value);
  } else {
    return false;
  }
}

// Integers wrap in PyTorch, which in C++ only unsigned ones do.
template <class T>
PTEKIT_INLINE auto wrapping(T value) {
  if constexpr (kIsFloat<T>) {
    return value;
  } else if constexpr (sizeof(T) == 8) {
    return static_cast<uint64_t>(value);
  } else {
    return static_cast<uint32_t>(value);
  }
}

}  // namespace ptekit::device
