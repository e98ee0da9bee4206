#include "npu/memory.h"

#include <algorithm>

#include "npu/faults.h"

namespace ptekit::npu {

void Memory::check_bounds(int region, int64_t offset, int64_t size, std::string_view verb,
                          std::string_view what) const {
  const int64_t available = std::ssize(regions_[region].bytes);
  if (offset < 0 || size > available - offset) {
    fault("it {} {} bytes of {} at offset {} of region {}, which has {} bytes", verb, size, what, offset, region,
          available);
  }
}

ByteSpan Memory::read(int region, int64_t offset, int64_t size, std::string_view what) {
  check_bounds(region, offset, size, "reads", what);
  traffic_[region].bytes_read += size;
  return regions_[region].bytes.subspan(offset, size);
}

std::span<uint8_t> Memory::write(int region, int64_t offset, int64_t size, std::string_view what) {
  check_bounds(region, offset, size, "writes", what);
  if (regions_[region].writable == nullptr) fault("it writes {} to region {}, which is read-only", what, region);
  NpuTraffic& traffic = traffic_[region];
  traffic.written_begin = traffic.bytes_written == 0 ? offset : std::min<uint64_t>(traffic.written_begin, offset);
  traffic.written_end = std::max<uint64_t>(traffic.written_end, offset + size);
  traffic.bytes_written += size;
  return {regions_[region].writable + offset, static_cast<size_t>(size)};
}

void Memory::load_table(int64_t offset, ByteSpan bytes) {
  if (offset < 0 || offset + std::ssize(bytes) > kTableBytes) {
    fault("it copies {} bytes to offset {} of the lookup tables, which have {} bytes", bytes.size(), offset,
          kTableBytes);
  }
  std::ranges::copy(bytes, tables_.begin() + offset);
  for (size_t i = 0; i < bytes.size(); ++i) loaded_.set(offset + i);
}

ByteSpan Memory::table(uint32_t offset, uint32_t size) const {
  for (uint32_t at = offset; at < offset + size; ++at) {
    if (at >= kTableBytes || !loaded_[at]) {
      fault("it uses a lookup table of {} bytes at offset {}, which the stream has not loaded", size, offset);
    }
  }
  return ByteSpan(tables_).subspan(offset, size);
}

}  // namespace ptekit::npu
