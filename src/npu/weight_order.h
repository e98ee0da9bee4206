// The order of a weight stream.
//
// The NPU works through its output channels block by block, and through a large kernel in pieces of up to 8x8. Inside
// those, the stream follows the MAC array, which takes a micro-block of channels at a time. Zeros fill every place
// that the array has and the filters lack.
#pragma once

#include "npu/weight_codes.h"
#include "npu/weights.h"

namespace ptekit::npu {

enum class Traversal : uint8_t { DepthFirst, KernelFirst, Depthwise };

struct WeightLayout {
  Traversal traversal = Traversal::DepthFirst;
  Kernel kernel;
  int outputs = 0;
  int inputs = 0;  // one if depthwise
  int output_block = 0;
  int output_micro_block = 0;
  bool has_16_bit_inputs = false;
  bool is_sparse = false;
  int macs = 0;
  int streams = 1;
};

// Hands out one stream's weights to their places.
class WeightPlacer {
 public:
  WeightPlacer(const WeightLayout& layout, std::span<const int16_t> stream, Filters& filters)
      : layout_(layout), stream_(stream), filters_(filters) {}

  // The next `count` weights belong to consecutive input channels. Channels that do not exist take zeros.
  void place(int output, int tap_y, int tap_x, int first_input, int count);
  void skip_zeros(int count);
  size_t left() const { return stream_.size(); }

 private:
  std::span<const int16_t> take(int count);

  const WeightLayout& layout_;
  std::span<const int16_t> stream_;
  Filters& filters_;
};

void place_u55_weights(const WeightLayout& layout, int stream, WeightPlacer& placer);
void place_u85_weights(const WeightLayout& layout, int stream, WeightPlacer& placer);

// The fast form has one stream, in which those of the standard form take turns of this many weights.
int u85_weights_per_turn(const WeightLayout& layout);

}  // namespace ptekit::npu
