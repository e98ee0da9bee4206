// The files that tell a build system about a generated library.
#pragma once

#include <array>

#include "firmware/library.h"

namespace ptekit {

inline constexpr std::array kLibraryFlags = {"-std=c++17",         "-fno-exceptions",     "-fno-rtti",
                                             "-fno-unwind-tables", "-ffunction-sections", "-fdata-sections"};

// Kernels are right without these, and faster with them: no pragma turns on clang's optimiser, or gcc's inliner.
inline constexpr std::array kKernelFlags = {"-O2",
                                            "-fno-fast-math",
                                            "-ffp-contract=off",
                                            "-fno-math-errno",
                                            "-fno-strict-aliasing",
                                            "-fomit-frame-pointer",
                                            "-fno-tree-vectorize",
                                            "-fno-tree-slp-vectorize"};

// A CMakeLists.txt, the list of sources, and what the format adds. `sources` has the headers too.
FileSet library_manifests(const CompiledModel& model, const std::string& name, ImageForm form,
                          const LibraryOptions& options, const FileSet& sources);

}  // namespace ptekit
