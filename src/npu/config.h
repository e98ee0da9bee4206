// The facts about one NPU that decide what a command stream means.
#pragma once

#include "format/npu_payload.h"

namespace ptekit::npu {

constexpr uint32_t kTableBytes = 2048;  // of the memory inside the NPU that holds lookup tables

struct Config {
  NpuProduct product = NpuProduct::U55;
  int macs = 0;
  int weight_decoders = 1;     // each reads a stream of its own
  uint32_t table_address = 0;  // where DMA finds the lookup tables

  bool is_u85() const { return product == NpuProduct::U85; }
};

// Throws Unsupported for an NPU that Arm does not make.
Config config_of(uint32_t config_word);

}  // namespace ptekit::npu
