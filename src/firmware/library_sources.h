// The C++ files of a generated library. They include each other by relative paths, so they need no include path, and
// no library can pick up a header of another.
#pragma once

#include "firmware/library.h"

namespace ptekit {

inline constexpr std::string_view kBuiltInNpuDriver = "ethosu/driver.cpp";
inline constexpr std::string_view kArmNpuDriver = "ethosu/arm/driver.cpp";

// Whether the library has both, of which its build takes one.
bool chooses_npu_driver(const LibraryOptions& options);

// The runtime, the model's kernels with all that they include, and the table of those.
FileSet shared_sources(const CompiledModel& model, const std::string& name, const LibraryOptions& options);

// The image, the functions that the header declares, and the self-test if there is one.
void add_model_sources(const CompiledModel& model, const std::string& name, const LibraryOptions& options,
                       FileSet& files);

}  // namespace ptekit
