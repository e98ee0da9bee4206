#include "npu/volume.h"

#include "base/error.h"

namespace ptekit::npu {

std::string Extent::text() const { return fmt::format("{}x{}x{}", height, width, depth); }

size_t checked_count(int64_t elements, std::string_view what) {
  constexpr int64_t kMaxElements = int64_t{1} << 27;
  if (elements > kMaxElements) {
    unsupported("{} has {} elements, but the NPU model takes at most {} in one operation", what, elements,
                kMaxElements);
  }
  return elements;
}

}  // namespace ptekit::npu
