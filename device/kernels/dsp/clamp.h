// Narrows int8 values to a range. The other DSP kernels saturate to all of int8, which is nearly always the range.
#pragma once

#include "kernels/bytes.h"
#include "kernels/dsp/simd.h"

namespace ptekit::device::dsp {

struct ClampParams {
  Address output;  // with room for whole words
  Address input;
  int32_t words;
  uint32_t min;  // in every byte
  uint32_t max;
};

#if defined(__ARM_FEATURE_DSP)

inline ptekit_status clamp_bytes(const ClampParams& params, Memory memory) {
  const auto* input = memory.at<const uint32_t>(params.input);
  auto* output = memory.at<uint32_t>(params.output);
  const uint32_t low = params.min;
  const uint32_t high = params.max;
  for (const uint32_t* end = input + params.words; input != end;) {
    *output++ = smaller_bytes(larger_bytes(*input++, low), high);
  }
  return PTEKIT_OK;
}

#endif

}  // namespace ptekit::device::dsp
