#include "base/error.h"

#include <algorithm>

namespace ptekit {

void Problems::add(const Error& error) { errors_.push_back(error); }

void Problems::throw_if_any() const {
  if (errors_.empty()) return;
  if (errors_.size() == 1) throw Error(errors_.front());
  ExitCode code = errors_.front().code();
  std::string message = fmt::format("{} problems", errors_.size());
  for (const Error& error : errors_) {
    code = std::min(code, error.code());
    message += fmt::format("\n  - {}", error.what());
  }
  throw Error(code, message);
}

}  // namespace ptekit
