#include "target/npu.h"

#include <array>

#include "base/text.h"

namespace ptekit {

std::span<const std::string_view> all_npus() {
  static constexpr std::array<std::string_view, 11> kNpus = {
      "ethos-u55-32",  "ethos-u55-64",  "ethos-u55-128", "ethos-u55-256",  "ethos-u65-256", "ethos-u65-512",
      "ethos-u85-128", "ethos-u85-256", "ethos-u85-512", "ethos-u85-1024", "ethos-u85-2048"};
  return kNpus;
}

std::string_view family_of(std::string_view npu) { return npu.substr(0, npu.rfind('-')); }

std::string_view usual_core_of(std::string_view npu) {
  return family_of(npu) == "ethos-u85" ? "cortex-m85" : "cortex-m55";
}

std::optional<MemoryMode> parse_memory_mode(std::string_view name) {
  constexpr std::string_view kSized = "Dedicated_Sram_";
  if (name == "Shared_Sram") return MemoryMode{MemoryLayout::SharedSram};
  if (name == "Sram_Only") return MemoryMode{MemoryLayout::SramOnly};
  if (name == "Dedicated_Sram") return MemoryMode{MemoryLayout::DedicatedSram, kDefaultFastScratchBytes};
  if (!name.starts_with(kSized) || !(name.ends_with("KB") || name.ends_with("MB"))) return std::nullopt;
  const std::optional<uint64_t> bytes = parse_size(name.substr(kSized.size()));
  if (!bytes || *bytes > INT32_MAX) return std::nullopt;
  return MemoryMode{MemoryLayout::DedicatedSram, static_cast<uint32_t>(*bytes)};
}

std::string name_of(const MemoryMode& mode) {
  if (mode.layout == MemoryLayout::SharedSram) return "Shared_Sram";
  if (mode.layout == MemoryLayout::SramOnly) return "Sram_Only";
  return fmt::format("Dedicated_Sram_{}KB", (mode.fast_scratch_bytes + 1023) / 1024);
}

}  // namespace ptekit
