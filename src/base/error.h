// One exception type carries every failure to main(), which prints it and exits with its code.
// A message names the file, the cause with its numbers, and the way out.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace ptekit {

enum class ExitCode {
  Ok = 0,
  Differs = 1,      // results or files differ
  BadInput = 2,     // bad command line or bad input file
  Unsupported = 3,  // a valid model that is unsupported or does not fit
  ToolFailed = 4,   // a tool is missing or the build failed
  Faulted = 5,      // the firmware faulted or timed out
};

class Error : public std::runtime_error {
 public:
  Error(ExitCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  ExitCode code() const { return code_; }

 private:
  ExitCode code_;
};

template <class... Args>
[[noreturn]] void fail(ExitCode code, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(code, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void bad_input(fmt::format_string<Args...> format, Args&&... args) {
  fail(ExitCode::BadInput, format, std::forward<Args>(args)...);
}

template <class... Args>
[[noreturn]] void unsupported(fmt::format_string<Args...> format, Args&&... args) {
  fail(ExitCode::Unsupported, format, std::forward<Args>(args)...);
}

// Runs `action`, and puts "`subject`: " before the message of any Error that it throws.
template <class Action>
decltype(auto) concerning(std::string_view subject, Action&& action) {
  try {
    return std::forward<Action>(action)();
  } catch (const Error& error) {
    fail(error.code(), "{}: {}", subject, error.what());
  }
}

// Collects errors, so that one run lists every problem that it can.
class Problems {
 public:
  void add(const Error& error);
  bool empty() const { return errors_.empty(); }
  const std::vector<Error>& all() const { return errors_; }

  // Throws one Error that lists them all, with the lowest code among them. Returns if there is none.
  void throw_if_any() const;

 private:
  std::vector<Error> errors_;
};

}  // namespace ptekit
