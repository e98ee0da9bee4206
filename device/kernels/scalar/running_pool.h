// A pooling or a sum over all the pixels of an image that comes a band at a time. Sums wrap at 32 bits.
#pragma once

#include "kernels/scalar/pool.h"
#include "kernels/scalar/sum.h"

namespace ptekit::device {

struct RunningPoolParams {
  Address output;  // which only the last band writes
  Address input;   // [pixels, channels], and up to 7 bytes that are read in vain
  Address totals;  // int32_t, for the channels rounded up to 8
  int32_t pixels;
  int32_t channels;
  int32_t is_first;
  int32_t is_last;
  int32_t is_maximum;
  int32_t divisor;  // or 0 for a sum that is requantised; else only the limits of `change` count
  ScaleChange change;
};

namespace scalar {

template <class Element>
ptekit_status running_pool(const RunningPoolParams& params, Memory memory) {
  const int32_t channels = params.channels;
  const auto step = static_cast<int32_t>(channels * sizeof(Element));
  const auto* const input = memory.at<const Element>(params.input);
  auto* const totals = memory.at<int32_t>(params.totals);
  auto* const output = memory.at<Element>(params.output);
  for (int32_t channel = 0; channel < channels && params.is_first != 0; ++channel) {
    keep_opaque(channel);
    totals[channel] = params.is_maximum != 0 ? INT32_MIN : 0;
  }
  if (params.is_maximum == 0 && may_load_words(step)) {
    for (int32_t done = 0; done < params.pixels; done += kBytesPerHalfSum) {
      add_columns(totals, bytes_after(input, done * step), channels, min(params.pixels - done, kBytesPerHalfSum), step);
    }
  } else {
    for (int32_t at = 0, channel = 0; at < params.pixels * channels; ++at) {
      const int32_t total = totals[channel];
      totals[channel] = params.is_maximum != 0 ? max<int32_t>(total, input[at]) : wrapping_add(total, input[at]);
      if (++channel == channels) channel = 0;
    }
  }
  if (params.is_last == 0) return PTEKIT_OK;
  if (params.divisor == 0) {
    change_scale_of(output, totals, channels, params.change);
    return PTEKIT_OK;
  }
  for (int32_t channel = 0; channel < channels; ++channel) {
    const int32_t average = rounded_average(totals[channel], params.divisor);
    output[channel] = static_cast<Element>(clamp(average, params.change.range.min, params.change.range.max));
  }
  return PTEKIT_OK;
}

}  // namespace scalar
}  // namespace ptekit::device
