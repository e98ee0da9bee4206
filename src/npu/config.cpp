#include "npu/config.h"

#include "base/error.h"

namespace ptekit::npu {
namespace {

// The U55 and U65 keep their tables at the end of a core's shared buffer.
constexpr uint32_t end_of_buffer(uint32_t kilobytes) { return kilobytes * 1024 - kTableBytes; }

// clang-format off
constexpr Config kConfigs[] = {
    {NpuProduct::U55, 32, 1, end_of_buffer(16)},  {NpuProduct::U55, 64, 1, end_of_buffer(16)},
    {NpuProduct::U55, 128, 1, end_of_buffer(24)}, {NpuProduct::U55, 256, 1, end_of_buffer(48)},
    {NpuProduct::U65, 256, 1, end_of_buffer(48)}, {NpuProduct::U65, 512, 2, end_of_buffer(48)},
    {NpuProduct::U85, 128, 1}, {NpuProduct::U85, 256, 1}, {NpuProduct::U85, 512, 2},
    {NpuProduct::U85, 1024, 4}, {NpuProduct::U85, 2048, 4},
};
// clang-format on

}  // namespace

Config config_of(uint32_t config_word) {
  const NpuPayload npu{.config_word = config_word};
  for (const Config& config : kConfigs) {
    if (config.product == npu.product() && static_cast<uint32_t>(config.macs) == npu.macs_per_cycle()) return config;
  }
  unsupported("the NPU model does not know the NPU whose CONFIG is {:#010x}", config_word);
}

}  // namespace ptekit::npu
