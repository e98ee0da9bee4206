// The two ways in which a command can fail.
#pragma once

#include "base/error.h"

namespace ptekit::npu {

// The stream asks for something that no NPU could do.
template <class... Args>
[[noreturn]] void fault(fmt::format_string<Args...> format, Args&&... args) {
  fail(ExitCode::Faulted, format, std::forward<Args>(args)...);
}

// Silicon may do it, but nothing that the model was checked against shows how.
template <class... Args>
[[noreturn]] void not_modelled(fmt::format_string<Args...> format, Args&&... args) {
  unsupported("the NPU model does not know {}", fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace ptekit::npu
