#include "support/paths.h"

namespace ptekit::testing {

Path source_path(const std::string& relative) { return Path(PTEKIT_SOURCE_DIR) / relative; }

Path model_path(const std::string& relative) { return source_path("tests/models") / relative; }

Path shared_build_root() { return Path(PTEKIT_BINARY_DIR) / "test-firmware"; }

}  // namespace ptekit::testing
