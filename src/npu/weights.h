// A convolution's weights, fetched, decoded and put back from the order in which the MAC units consume them.
#pragma once

#include "npu/kernel.h"

namespace ptekit::npu {

// One filter for each output channel: its taps row by row, and in each tap the input channels.
class Filters {
 public:
  static constexpr size_t kChunk = 32;  // each filter is padded with zeros to a multiple of this

  Filters(int count, int64_t weights_each)
      : length_(round_up(checked_count(weights_each, "a filter"), kChunk)),
        weights_(checked_count(count * length_, "a set of filters")) {}

  size_t length() const { return length_; }
  int16_t* of(int channel) { return weights_.data() + channel * length_; }
  const int16_t* of(int channel) const { return weights_.data() + channel * length_; }

 private:
  size_t length_;
  std::vector<int16_t> weights_;
};

// Two on a U65 that splits the output channels between its cores, otherwise one.
int active_cores(const Machine& machine);

Filters read_filters(Machine& machine, const Kernel& kernel, bool is_depthwise);

}  // namespace ptekit::npu
