// Unpacks an output that the NPU writes as 4-bit numbers, the low half of each byte first.
#pragma once

#include "runtime/kernel.h"

namespace ptekit::device {

struct WidenInt4Params {
  Address output;
  Address input;
  int32_t input_bytes;
};

namespace ethosu {

inline ptekit_status widen_int4(const WidenInt4Params& params, Memory memory) {
  const auto* input = memory.at<const uint8_t>(params.input);
  auto* output = memory.at<int8_t>(params.output);
  for (const uint8_t* end = input + params.input_bytes; input != end; ++input) {
    *output++ = static_cast<int8_t>(((*input & 15) ^ 8) - 8);
    *output++ = static_cast<int8_t>(((*input >> 4) ^ 8) - 8);
  }
  return PTEKIT_OK;
}

}  // namespace ethosu
}  // namespace ptekit::device
