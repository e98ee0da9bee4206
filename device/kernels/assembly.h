// What kernels with assembly share.
#pragma once

#include "runtime/kernel.h"

// A function that is one asm statement. It follows the procedure call standard by itself, so it has every register,
// and costs the same under every compiler.
#define PTEKIT_ASSEMBLY inline __attribute__((naked, noinline))

// Whether this is Armv6-M or Armv8-M Baseline.
#if defined(__thumb__) && !defined(__thumb2__)
#define PTEKIT_THUMB1 1
#else
#define PTEKIT_THUMB1 0
#endif
