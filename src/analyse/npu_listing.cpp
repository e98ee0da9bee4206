#include "analyse/npu_listing.h"

#include <fmt/core.h>

#include <map>

namespace ptekit {
namespace {

// The last command of each name.
using NpuRegisters = std::map<std::string, NpuCommand>;

std::string setting_text(const std::string& name, const NpuCommand& command) {
  if (!command.has_word()) {
    const bool is_signed = name.ends_with("ZERO_POINT") || name.ends_with("_MIN") || name.ends_with("_MAX");
    return std::to_string(is_signed ? int{static_cast<int16_t>(command.parameter)} : int{command.parameter});
  }
  if (command.parameter == 0) return fmt::format("{:#x}", command.word);
  return fmt::format("{:#x}, parameter {}", command.word, command.parameter);
}

std::string copy_text(NpuRegisters& registers) {
  const auto place = [&](const std::string& end) {
    constexpr uint16_t kInternalMemory = 0x100;
    const uint16_t region = registers["SET_DMA0_" + end + "_REGION"].parameter;
    const std::string memory =
        (region & kInternalMemory) != 0 ? "internal memory" : fmt::format("region {}", region & 7);
    return fmt::format("{} + {:#x}", memory, registers["SET_DMA0_" + end].word);
  };
  return fmt::format("{} bytes from {} to {}", registers["SET_DMA0_LEN"].word, place("SRC"), place("DST"));
}

std::string operation_text(const std::string& name, const NpuCommand& command, NpuRegisters& registers) {
  if (name == "OP_DMA_START") return copy_text(registers);
  const bool has_kernel = name == "OP_CONV" || name == "OP_DEPTHWISE" || name == "OP_POOL";
  if (!has_kernel && name != "OP_ELEMENTWISE" && name != "OP_RESIZE") return setting_text(name, command);

  const auto size = [&](const char* field) { return registers[fmt::format("SET_{}_M1", field)].parameter + 1; };
  const std::string_view mode = npu_operation_mode(command);
  std::string text = mode.empty() ? "" : fmt::format("{}, ", mode);
  if (has_kernel) text += fmt::format("kernel {}x{}, ", size("KERNEL_HEIGHT"), size("KERNEL_WIDTH"));
  if (name == "OP_CONV") text += fmt::format("input depth {}, ", size("IFM_DEPTH"));
  return text + fmt::format("output {}x{}x{}", size("OFM_HEIGHT"), size("OFM_WIDTH"), size("OFM_DEPTH"));
}

}  // namespace

std::vector<NpuLine> list_npu_commands(const NpuPayload& payload) {
  NpuRegisters registers;
  std::vector<NpuLine> lines;
  for (const NpuCommand& command : decode_npu_commands(payload.commands)) {
    const std::string name = npu_command_name(payload.product(), command.code);
    registers[name] = command;
    lines.push_back({command, name.empty() ? fmt::format("UNKNOWN_{:#06x}", command.code) : name,
                     operation_text(name, command, registers)});
  }
  return lines;
}

}  // namespace ptekit
