// Fills and copies for the kernels that rearrange their input in scratch memory. Counts are at least 1.
#pragma once

#include "runtime/kernel.h"

namespace ptekit::device::helium {

#ifdef __ARM_FEATURE_MVE

PTEKIT_INLINE void fill_bytes(int8_t* target, int32_t bytes, int32_t value) {
  asm volatile(
      R"(
      vdup.8      q0, %[value]
      dlstp.8     lr, %[bytes]
  1:  vstrb.8     q0, [%[target]], #16
      letp        lr, 1b)"
      : [target] "+&r"(target)
      : [bytes] "r"(bytes), [value] "r"(value)
      : "lr", "memory", "q0");
}

PTEKIT_INLINE void copy_bytes(int8_t* target, const int8_t* source, int32_t bytes) {
  asm volatile(
      R"(
      dlstp.8     lr, %[bytes]
  1:  vldrb.8     q0, [%[source]], #16
      vstrb.8     q0, [%[target]], #16
      letp        lr, 1b)"
      : [target] "+&r"(target), [source] "+&r"(source)
      : [bytes] "r"(bytes)
      : "lr", "memory", "q0");
}

// Copies `count` pieces of `bytes` each, and may load 15 bytes past any of them.
PTEKIT_INLINE void copy_pieces(int8_t* target, int32_t target_step, const int8_t* source, int32_t source_step,
                               int32_t bytes, int32_t count) {
  int8_t* to = nullptr;
  const int8_t* from = nullptr;
  asm volatile(
      R"(
  1:  mov         %[from], %[source]
      mov         %[to], %[target]
      vctp.8      %[bytes]
      dls         lr, %[count]
  2:  vldrb.8     q0, [%[from]]
      add         %[from], %[source_step]
      vpst
      vstrbt.8    q0, [%[to]]
      add         %[to], %[target_step]
      le          lr, 2b
      adds        %[source], #16
      adds        %[target], #16
      subs        %[bytes], #16
      bgt         1b)"
      : [target] "+&r"(target), [source] "+&r"(source), [bytes] "+&r"(bytes), [to] "=&r"(to), [from] "=&r"(from)
      : [target_step] "r"(target_step), [source_step] "r"(source_step), [count] "r"(count)
      : "lr", "cc", "memory", "q0");
}

#endif

}  // namespace ptekit::device::helium
