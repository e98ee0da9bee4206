// What a kernel is written against.
//
// A kernel is a function `ptekit_status name(const Params&, Memory)` in a header of its own. Params is a plain struct
// that the host fills, with 32-bit alignment at most. A kernel makes no indirect or recursive call and has a fixed
// stack frame, so that the stack bound can be read from the firmware. An asm statement takes at most 11 core
// registers, since r9 and a frame pointer may be reserved; kernels/assembly.h has the ways to take more.
#pragma once

#include "runtime/image.h"

#define PTEKIT_INLINE inline __attribute__((always_inline))
#define PTEKIT_NOINLINE inline __attribute__((noinline))

// Before a loop that clang would vectorise in a Helium kernel: see unit_begin.h.
#if defined(__clang__)
#define PTEKIT_SCALAR_LOOP _Pragma("clang loop vectorize(disable)")
#else
#define PTEKIT_SCALAR_LOOP
#endif

namespace ptekit::device {

class Memory {
 public:
  explicit Memory(uint8_t* const* regions) : regions_(regions) {}

  template <class T>
  PTEKIT_INLINE T* at(Address address) const {
    return reinterpret_cast<T*>(regions_[address.region()] + address.offset());
  }

  PTEKIT_INLINE void set_cursor(uint32_t cursor, uint8_t* place) const {
    const_cast<uint8_t**>(regions_)[kFirstCursor + cursor] = place;
  }

  ptekit_npu* npu() const { return reinterpret_cast<ptekit_npu*>(regions_[kNpuSlot]); }

  // Differs from one model to the next.
  const void* identity() const { return static_cast<const void*>(regions_); }

 private:
  uint8_t* const* regions_;
};

// What a kernel returns to have the run go on at the step that lies so many bytes after its own.
PTEKIT_INLINE constexpr ptekit_status go_forward(int32_t bytes) { return -bytes; }

template <class Params>
Params params_of(ptekit_status (*kernel)(const Params&, Memory));

// Gives a kernel the signature of a row of the kernel table.
template <auto kKernel>
PTEKIT_INLINE ptekit_status call_kernel(const void* params, uint8_t* const* regions) {
  return kKernel(*static_cast<const decltype(params_of(kKernel))*>(params), Memory(regions));
}

// No macro tells of most parts of clang's -ffast-math. But they let it decide these comparisons without knowing x.
#if defined(__clang__) && __has_attribute(error)
__attribute__((
    error("ptekit: fast or finite math changes this kernel's results; use -fno-fast-math, or Arm Compiler's "
          "-ffp-mode=full"))) void
inexact_arithmetic();

PTEKIT_INLINE void require_exact_arithmetic(const void* any_word) {
  const float x = *static_cast<const float*>(any_word);
  const bool division_multiplies = __builtin_bit_cast(uint32_t, x / 3) == __builtin_bit_cast(uint32_t, x * (1.0F / 3));
  if (__builtin_constant_p(division_multiplies)) inexact_arithmetic();
#if !defined(PTEKIT_FINITE_UNIT)
  const bool adding_zero_does_nothing = __builtin_bit_cast(uint32_t, x + 0.0F) == __builtin_bit_cast(uint32_t, x);
  const bool is_unordered = __builtin_isunordered(x * 3, 0.0F);
  const bool is_infinite = __builtin_isinf(x * 3);
  if (__builtin_constant_p(adding_zero_does_nothing) || __builtin_constant_p(is_unordered) ||
      __builtin_constant_p(is_infinite)) {
    inexact_arithmetic();
  }
#endif
}
#else
PTEKIT_INLINE void require_exact_arithmetic(const void* /*any_word*/) {}
#endif

template <class T>
PTEKIT_INLINE constexpr T min(T a, T b) {
  return b < a ? b : a;
}

template <class T>
PTEKIT_INLINE constexpr T max(T a, T b) {
  return a < b ? b : a;
}

template <class T>
PTEKIT_INLINE constexpr T clamp(T value, T low, T high) {
  return min(max(value, low), high);
}

}  // namespace ptekit::device

// Defines the linkable form of a kernel.
#define PTEKIT_DEFINE_KERNEL(symbol, ...)                                                      \
  extern "C" PTEKIT_SHARED ptekit_status symbol(const void* params, uint8_t* const* regions) { \
    using namespace ptekit::device;                                                            \
    require_exact_arithmetic(params);                                                          \
    return call_kernel<&__VA_ARGS__>(params, regions);                                         \
  }
