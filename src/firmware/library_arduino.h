// A library as Arduino lays one out.
//
// Arduino compiles all that is under src/, with flags that a library cannot change, and its own cores name C++14 or
// older. So src/ of a precompiled library has the headers, the image and archives, and the other sources are in
// extras/.
#pragma once

#include "firmware/library.h"

namespace ptekit {

inline constexpr std::string_view kArduinoSources = "src";

// Puts `sources` in their places, and runs the cross compiler if the library is to be precompiled.
FileSet arduino_files(const FileSet& sources, const std::string& name, const LibraryOptions& options);

// A file in src/ for each source in extras/, which includes that if the compiler can build it. So a recent compiler
// needs no archive, and works for any board, and in tools that link none.
FileSet arduino_forwarders(const FileSet& files);

}  // namespace ptekit
