#include "npu/execute.h"

#include "base/error.h"

namespace ptekit {

NpuStatistics execute_npu_commands(uint32_t config_word, ByteSpan /*commands*/, const NpuRegions& /*regions*/) {
  unsupported("the NPU model does not know the NPU whose CONFIG is {:#010x}", config_word);
}

}  // namespace ptekit
