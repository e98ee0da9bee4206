// Opens each source file of a generated library, and unit_end.h closes it. Between them, the code is what ptekit
// tested whatever flags it is compiled with, or else it does not compile. A kernel's file defines PTEKIT_KERNEL_UNIT
// first, one that uses Helium also PTEKIT_HELIUM_UNIT, and one that makes no infinity, NaN or negative zero
// PTEKIT_FINITE_UNIT.
#pragma once

#if !defined(__cplusplus) || __cplusplus < 201703L
#error "ptekit: compile the library's .cpp files with -std=c++17 or later"
#endif

#if !defined(__GNUC__) && !defined(__clang__)
#error "ptekit: the library needs gcc, or a compiler that is built on clang"
#endif

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "ptekit: the library needs a little-endian core"
#endif

// Nothing here throws. A compiler that is not told so links the unwinder.
//
// When it saves space on Armv6-M, gcc frees a small frame by popping it into r1 to r3, and forgets that when it lets
// the caller keep values there (-fipa-ra).
#if defined(__clang__)
#pragma clang attribute ptekit_nothrow.push(__attribute__((nothrow)), apply_to = hasType(functionType))
#else
#pragma GCC optimize("no-exceptions", "no-ipa-ra")
#endif

// Shared headers test for NaN. A kernel that depends on that is refused under finite math, and the rest need no
// warning.
#if defined(__clang__)
#if __has_warning("-Wnan-infinity-disabled")
#pragma clang diagnostic ignored "-Wnan-infinity-disabled"
#endif
#endif

#if defined(PTEKIT_KERNEL_UNIT)

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    (!defined(PTEKIT_FINITE_UNIT) && (__FINITE_MATH_ONLY__ || defined(__NO_SIGNED_ZEROS__)))
#error "ptekit: fast or finite math changes this kernel's results; use -fno-fast-math, or Arm Compiler's -ffp-mode=full"
#endif

// Kernels round as they do on the host, so they fuse no multiply with an add. Under -ffp-contract=fast clang ignores
// the pragma for that, but fuses nothing on a core where it takes that to be slow.
//
// They are not vectorised, since Helium flushes subnormal numbers and clang 19 makes gathers with wrong offsets. clang
// has no pragma for that: a kernel that needs no Helium is denied it, and the others mark their loops with
// PTEKIT_SCALAR_LOOP.
#if defined(__clang__)
#pragma clang fp contract(off) reassociate(off)
#if defined(__ARM_FEATURE_MVE) && !defined(PTEKIT_HELIUM_UNIT)
#define PTEKIT_TARGET_CHANGED
#pragma clang attribute ptekit_target.push(__attribute__((target("slowfpvfmx,no-mve"))), apply_to = function)
#elif defined(__thumb__) && defined(__ARM_FP)
#define PTEKIT_TARGET_CHANGED
#pragma clang attribute ptekit_target.push(__attribute__((target("slowfpvfmx"))), apply_to = function)
#endif
#else
#pragma GCC optimize("O2", "fp-contract=off", "no-strict-aliasing", "omit-frame-pointer", "no-tree-vectorize")
#endif

#endif
