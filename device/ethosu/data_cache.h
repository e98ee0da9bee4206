// Cleans and invalidates a Cortex-M's data cache, which the NPU does not see into.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace ptekit::device::ethosu {

enum CacheRegister : uint32_t {
  kCoreControl = 0xe000ed14,
  kCacheSize = 0xe000ed80,
  kCacheSelect = 0xe000ed84,
  kFlushByAddress = 0xe000ef70,
  kFlushBySetAndWay = 0xe000ef74,
};

constexpr uint32_t kDataCacheOn = 1U << 16;
constexpr uint32_t kCacheLineBytes = 32;

// `Core` reads and writes system registers, and has a barrier.
template <class Core>
void flush_data_cache(Core& core, uint32_t start, size_t size) {
  if ((core.read(kCoreControl) & kDataCacheOn) == 0) return;
  core.write(kCacheSelect, 0);
  core.barrier();
  const uint32_t geometry = core.read(kCacheSize);
  const uint32_t sets = (geometry >> 13 & 0x7fff) + 1;
  const uint32_t ways = (geometry >> 3 & 0x3ff) + 1;
  const uint32_t lines = (start % kCacheLineBytes + size + kCacheLineBytes - 1) / kCacheLineBytes;
  if (lines < sets * ways) {
    for (uint32_t line = 0; line < lines; ++line) {
      core.write(kFlushByAddress, (start / kCacheLineBytes + line) * kCacheLineBytes);
    }
  } else {
    // Weights are far larger than the cache, so the whole cache is the shorter walk. No Cortex-M has over four ways.
    const uint32_t way_shift = ways > 2 ? 30 : 31;
    for (uint32_t way = 0; way < ways; ++way) {
      for (uint32_t set = 0; set < sets; ++set) core.write(kFlushBySetAndWay, way << way_shift | set * kCacheLineBytes);
    }
  }
  core.barrier();
}

}  // namespace ptekit::device::ethosu
