// A kernel that declined every random layer would pass the tests of its bits, so each must be chosen for some.
#include <gtest/gtest.h>

#include <set>

#include "compile/compile.h"
#include "support/random_layers.h"
#include "target/target.h"

namespace ptekit::testing {

TEST(HeliumKernels, RandomLayersReachEach) {
  const CompileOptions options{.features = parse_target("cortex-m55").features()};
  std::set<std::string> used;
  for (const auto layers : {random_long_layers, random_matrix_products, random_poolings, random_elementwise_layers}) {
    for (const Kernel& kernel : compile(layers(1), options).kernels) used.insert(kernel.name);
  }
  for (const std::string name :
       {"conv", "depthwise", "linear", "matmul", "pool<true>", "pool<false>", "binary<AffineAdd>",
        "binary<Addition<int8_t>>", "binary<QuantizedMultiply<int8_t>>", "quantize", "dequantize"}) {
    EXPECT_TRUE(used.contains("helium::" + name)) << name;
  }
}

}  // namespace ptekit::testing
