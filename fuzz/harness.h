// What the fuzzers share. An Error is the right answer to bad input; any other exception ends the program.
#pragma once

#include <cstdio>
#include <cstdlib>

#include "base/error.h"

namespace ptekit::testing {

template <class Action>
int allowing_errors(Action action) {
  try {
    action();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
  }
  return 0;
}

inline void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

}  // namespace ptekit::testing
