// The Ethos-U NPUs, and the ways in which Vela arranges a model's memory for them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ptekit {

// Such as "ethos-u55-128".
std::span<const std::string_view> all_npus();

// "ethos-u55" for "ethos-u55-128".
std::string_view family_of(std::string_view npu);

// Unless a board or the target names another.
std::string_view usual_core_of(std::string_view npu);

//                  weights     scratch     fast scratch
// SharedSram       external    SRAM        none
// SramOnly         SRAM        SRAM        none
// DedicatedSram    external    external    SRAM
enum class MemoryLayout { SharedSram, SramOnly, DedicatedSram };

struct MemoryMode {
  MemoryLayout layout = MemoryLayout::SharedSram;
  uint32_t fast_scratch_bytes = 0;

  bool operator==(const MemoryMode&) const = default;
};

inline constexpr uint32_t kDefaultFastScratchBytes = 384 << 10;

// Knows Shared_Sram, Sram_Only and Dedicated_Sram, the last also with a size, as in Dedicated_Sram_512KB.
std::optional<MemoryMode> parse_memory_mode(std::string_view name);

std::string name_of(const MemoryMode& mode);

}  // namespace ptekit
