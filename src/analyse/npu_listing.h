// An Ethos-U command stream in words.
#pragma once

#include "format/npu_commands.h"

namespace ptekit {

struct NpuLine {
  NpuCommand command;
  std::string name;      // "UNKNOWN_0x0123" for a code that the product lacks
  std::string operands;  // the value that it sets; for an operation, what the registers then describe
};

// Throws BadInput if the stream ends inside a command.
std::vector<NpuLine> list_npu_commands(const NpuPayload& payload);

}  // namespace ptekit
