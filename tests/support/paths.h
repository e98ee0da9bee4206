// Where tests find their files.
#pragma once

#include "base/file.h"

namespace ptekit::testing {

Path source_path(const std::string& relative);

// Under tests/models.
Path model_path(const std::string& relative);

// One --build-root for all tests, so that each kernel is compiled once per target.
Path shared_build_root();

}  // namespace ptekit::testing
