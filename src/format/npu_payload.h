// What the Ethos-U driver is given for one job: a command stream, wrapped with the NPU that it was compiled for.
#pragma once

#include <optional>
#include <string>

#include "base/bytes.h"

namespace ptekit {

// Numbered as in the CONFIG register.
enum class NpuProduct : uint8_t { U55 = 0, U65 = 1, U85 = 2 };

struct NpuPayload {
  std::string format;        // "COP1" or "COP2"
  uint32_t config_word = 0;  // what the NPU's CONFIG and ID registers should hold
  uint32_t id_word = 0;
  std::optional<uint64_t> fast_scratch_bytes;  // only COP2 says
  ByteSpan commands;                           // for decode_npu_commands()

  NpuProduct product() const { return static_cast<NpuProduct>(config_word >> 28); }
  uint32_t macs_per_cycle() const { return 1U << (config_word & 15); }
  std::string npu_name() const;      // "ethos-u55-128"
  std::string architecture() const;  // "1.0.6"
};

// Throws BadInput, also for a product that NpuProduct lacks.
NpuPayload read_npu_payload(ByteSpan bytes);

}  // namespace ptekit
