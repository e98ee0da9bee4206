// Checks on the errors that ptekit throws.
#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "base/error.h"

namespace ptekit::testing {

// EXPECT_TRUE(fails_with(ExitCode::BadInput, "truncated", [&] { read(file); }));
inline ::testing::AssertionResult fails_with(ExitCode code, std::string_view words,
                                             const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    if (error.code() == code && std::string_view(error.what()).find(words) != std::string_view::npos) {
      return ::testing::AssertionSuccess();
    }
    return ::testing::AssertionFailure() << "exit code " << static_cast<int>(error.code()) << ": " << error.what();
  }
  return ::testing::AssertionFailure() << "no error";
}

}  // namespace ptekit::testing
