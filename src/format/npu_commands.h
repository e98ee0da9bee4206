// Ethos-U command streams.
//
// A command is a 16-bit code and a 16-bit parameter, followed by a 32-bit word if the code has bit 14. Most commands
// set a register, which keeps its value; the few operations then work on whatever the registers describe.
#pragma once

#include <string>
#include <vector>

#include "format/npu_payload.h"

namespace ptekit {

struct NpuCommand {
  static constexpr uint16_t kHasWord = 0x4000;

  uint32_t offset = 0;  // in bytes, from the start of the stream
  uint16_t code = 0;
  uint16_t parameter = 0;
  uint32_t word = 0;

  bool has_word() const { return (code & kHasWord) != 0; }
};

// Throws BadInput if the stream ends inside a command.
std::vector<NpuCommand> decode_npu_commands(ByteSpan stream);

// As in Arm's manuals, less the NPU_ before it: "OP_CONV", "SET_IFM_BASE0". Empty for a code that the product lacks.
std::string npu_command_name(NpuProduct product, uint16_t code);

// What the parameter of a pooling, elementwise or resize operation selects, such as "add". Otherwise empty.
std::string_view npu_operation_mode(const NpuCommand& command);

}  // namespace ptekit
