// The values of a feature map or of the accumulators while an operation works on them: dense, channels innermost, and
// wide enough for any of the NPU's types.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ptekit::npu {

struct Extent {
  int height = 0;
  int width = 0;
  int depth = 0;

  int64_t elements() const { return int64_t{height} * width * depth; }
  std::string text() const;
  bool operator==(const Extent&) const = default;
};

// Throws Unsupported above what the model sets aside memory for. Registers can describe far more than any NPU holds.
size_t checked_count(int64_t elements, std::string_view what);

struct Volume {
  Extent extent;
  std::vector<int64_t> values;

  Volume() = default;
  explicit Volume(Extent size, int64_t value = 0)
      : extent(size), values(checked_count(size.elements(), "a feature map"), value) {}

  // The channels at one position.
  int64_t* at(int y, int x) { return values.data() + (int64_t{y} * extent.width + x) * extent.depth; }
  const int64_t* at(int y, int x) const { return values.data() + (int64_t{y} * extent.width + x) * extent.depth; }
};

}  // namespace ptekit::npu
