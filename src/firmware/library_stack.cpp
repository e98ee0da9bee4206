#include "firmware/library_stack.h"

#include <algorithm>

namespace ptekit {
namespace {

// By the start of a kernel's name. The first that fits counts.
constexpr std::pair<std::string_view, uint32_t> kStackAllowances[] = {
    // The C library reduces a large angle in arrays on the stack.
    {"scalar::map<element::sin>", 896},
    {"scalar::map<element::cos>", 896},
    {"scalar::map<element::tan>", 896},
    // clang spills a tile of 64-bit sums.
    {"scalar::tiled_conv<uint64_t>", 1152},
    {"scalar::tiled_matmul<uint64_t", 960},
    {"scalar::quantize_", 192},
    {"scalar::quantize<", 192},
    {"scalar::dequantize", 192},
    {"scalar::softmax", 288},
    {"ethosu::", 384},
    {"dsp::", 480},
    {"", 672},
};

// These two hold without optimisation, which only kernels get in every build type.
constexpr uint32_t kRuntimeFrames = 96;
constexpr uint32_t kSelfTestFrames = 192;

// The core pushes eight registers and a word that aligns them. An RTOS adds r4 to r11 and a few words of its own.
constexpr uint32_t kSavedCoreRegisters = 40 + 48;

// The core pushes s0 to s15, FPSCR and VPR, and an RTOS s16 to s31.
constexpr uint32_t kSavedFloatRegisters = 72 + 64;

}  // namespace

uint32_t stack_allowance(const Kernel& kernel) {
  return std::ranges::find_if(kStackAllowances, [&](const auto& row) { return kernel.name.starts_with(row.first); })
      ->second;
}

TaskStack task_stack(const CompiledModel& model, const Target& target) {
  uint32_t deepest = 0;
  for (const Kernel& kernel : model.kernels) deepest = std::max(deepest, stack_allowance(kernel));
  const bool has_float_registers = (instruction_groups(target) & kFloatRegisters) != 0;
  const uint32_t saved = kSavedCoreRegisters + (has_float_registers ? kSavedFloatRegisters : 0);
  const uint32_t for_run = saved + kRuntimeFrames + deepest;
  return {saved, for_run, for_run + kSelfTestFrames};
}

}  // namespace ptekit
