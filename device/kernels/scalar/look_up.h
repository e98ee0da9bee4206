// Any function of one int8 value, as a table.
#pragma once

#include "runtime/kernel.h"

namespace ptekit::device {

struct LookUpParams {
  Address output;
  Address input;
  Address table;  // 256 results, from that of -128 up
  int32_t count;
};

namespace scalar {

inline ptekit_status look_up(const LookUpParams& params, Memory memory) {
  const int8_t* results = memory.at<const int8_t>(params.table) + 128;
  const auto* input = memory.at<const int8_t>(params.input);
  auto* output = memory.at<int8_t>(params.output);
  for (const int8_t* end = input + params.count; input != end;) *output++ = results[*input++];
  return PTEKIT_OK;
}

}  // namespace scalar
}  // namespace ptekit::device
