// All that the NPU can address: the job's regions and its own lookup tables. Every access is checked and counted.
#pragma once

#include <bitset>

#include "npu/config.h"
#include "npu/execute.h"

namespace ptekit::npu {

// `what` names the data in an error.
class Memory {
 public:
  explicit Memory(const NpuRegions& regions) : regions_(regions) {}

  ByteSpan read(int region, int64_t offset, int64_t size, std::string_view what);
  std::span<uint8_t> write(int region, int64_t offset, int64_t size, std::string_view what);

  // Offsets are from the first table.
  void load_table(int64_t offset, ByteSpan bytes);
  ByteSpan table(uint32_t offset, uint32_t size) const;

  const std::array<NpuTraffic, kNpuRegions>& traffic() const { return traffic_; }

 private:
  void check_bounds(int region, int64_t offset, int64_t size, std::string_view verb, std::string_view what) const;

  NpuRegions regions_;
  std::array<NpuTraffic, kNpuRegions> traffic_{};
  std::array<uint8_t, kTableBytes> tables_{};
  std::bitset<kTableBytes> loaded_;
};

}  // namespace ptekit::npu
