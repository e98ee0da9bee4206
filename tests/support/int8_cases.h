// Seeded random int8 layers with the outputs that their definitions give. The references share no code with the
// kernels. Each case is a method of its own, so its arena is as tight as the kernel says it may be.
#pragma once

#include "support/program_builder.h"
#include "support/random.h"

namespace ptekit::testing {

// Pairs are (rows, columns).
using Pair = std::array<int64_t, 2>;

// What uniformly random values almost never give.
enum class Rarity {
  None,
  LowestRun,     // a few neighbouring weights are -128, and so are most inputs
  Extremes,      // every weight and input is -128 or 127
  LargeSums,     // with scales small enough to bring them into range
  DeadChannels,  // some multipliers are 0
};

struct ConvolutionCase {
  int64_t batches = 1;
  Pair image = {1, 1};
  int64_t inputs = 1;  // channels
  int64_t outputs = 1;
  int64_t groups = 1;  // as many as `inputs` gives the depthwise operator
  Pair kernel = {1, 1};
  Pair stride = {1, 1};
  Pair dilation = {1, 1};
  Pair padding = {0, 0};
  bool transposed = false;
  Rarity rarity = Rarity::None;
};

struct PoolingCase {
  bool average = false;
  int64_t batches = 1;
  Pair image = {1, 1};
  int64_t channels = 1;
  Pair kernel = {1, 1};
  Pair stride = {1, 1};
  Pair padding = {0, 0};
  bool ceil_mode = false;
};

// Values, scales, zero points and activation ranges are drawn anew for each case.
class Int8Cases {
 public:
  explicit Int8Cases(uint64_t seed) : random_(seed) {}

  void convolution(const ConvolutionCase& layer);
  void linear(int64_t rows, int64_t inputs, int64_t outputs);
  void batch_matmul(int64_t batches, int64_t rows, int64_t depth, int64_t columns);
  void pooling(const PoolingCase& layer);
  void add(const TensorType& first, const TensorType& second);
  void multiply(const TensorType& first, const TensorType& second);
  void quantize(int64_t count);
  void dequantize(int64_t count);

  Random& random() { return random_; }

  // With one test suite per method.
  Program program() const;

 private:
  struct Scale {
    int64_t multiplier;
    int64_t shift;
  };
  struct Range {
    int64_t zero_point;
    int64_t min;
    int64_t max;
  };

  static Scale scale_of(double value);
  static int64_t rescaled(int64_t value, Scale scale);
  static int8_t requantized(int64_t sum, Scale scale, const Range& range);
  static std::vector<int64_t> broadcast_values(const Array& array, const TensorType& result);

  Scale scale_for_sum_of(int64_t terms);
  int64_t zero_point();
  Range range();
  void begin(const std::string& description);
  TensorRef input(const Array& array);
  void finish(const std::string& op, const std::vector<Argument>& arguments, const Array& expected);

  Random random_;
  ProgramBuilder builder_;
  std::vector<TestSuite> suites_;
};

}  // namespace ptekit::testing
