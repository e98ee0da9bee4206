// Packs blocks with lifetimes into the smallest memory that can be found. It knows nothing of tensors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace ptekit {

// Lets a block overwrite `block`, by starting at least `bytes` below it, or `exact_bytes` and no other distance.
struct Lead {
  size_t block = 0;
  int64_t bytes = 0;
  std::optional<int64_t> exact_bytes;
};

struct Block {
  int64_t bytes = 0;
  int64_t alignment = 1;
  int64_t overread = 0;  // bytes after it that must be inside the memory, whatever they hold
  int32_t first = 0;     // it is live from this time
  int32_t last = 0;      // to this one, inclusive
  std::vector<Lead> leads;
  double traffic = 0;  // the bytes that are read from it and written to it
};

// One of several memories, which count as lying in a row. The last has no end.
struct Segment {
  int64_t bytes = 0;  // a multiple of every alignment
  double cost = 0;    // of a byte of traffic
};

struct Packing {
  std::vector<int64_t> offsets;
  int64_t bytes = 0;
};

// Blocks that are live at one time share no byte, except as their leads allow. None lies in two segments. Of the
// packings that stay within all the segments' bytes, it takes the cheapest.
Packing pack_blocks(const std::vector<Block>& blocks, const std::vector<Segment>& segments = {});

}  // namespace ptekit
