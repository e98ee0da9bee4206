// Tells whether the things that an export was made from have changed.
#pragma once

#include <string>

#include "base/file.h"

namespace ptekit {

// Of a file's bytes, or of the names in a folder. A missing path has one too.
std::string path_fingerprint(const Path& path);

// Of an environment variable's value, which is never stored itself.
std::string variable_fingerprint(const std::string& name);

}  // namespace ptekit
