#include "graph/tensor.h"

#include "support/errors.h"

namespace ptekit {

TEST(Tensor, ReordersToChannelsLastAndBack) {
  const Array planar{contiguous_type(DType::Int8, {1, 2, 1, 3}), {1, 2, 3, 4, 5, 6}};
  const Array interleaved = reordered(planar, channels_last_order());
  EXPECT_EQ(interleaved.data, (Bytes{1, 4, 2, 5, 3, 6}));
  EXPECT_EQ(reordered(interleaved, contiguous_order(4)).data, planar.data);
}

TEST(Tensor, AxesOfSizeOneDoNotChangeALayout) {
  const Shape shape = {1, 1, 49, 10};
  EXPECT_TRUE(same_layout(shape, strides_of(shape, {0, 2, 1, 3}), strides_of(shape, channels_last_order())));
  EXPECT_FALSE(same_layout(shape, strides_of(shape, {0, 1, 3, 2}), strides_of(shape, channels_last_order())));
}

TEST(Tensor, RefusesShapesThatOverflow) {
  EXPECT_EQ(element_count({4, 0, 2}), 0);
  EXPECT_TRUE(testing::fails_with(ExitCode::BadInput, "negative", [] { element_count({2, -1}); }));
  EXPECT_TRUE(testing::fails_with(ExitCode::BadInput, "2^40", [] { element_count({0, 1 << 30, 1 << 30, 1 << 30}); }));
}

TEST(Tensor, ReadsHalfPrecision) {
  EXPECT_EQ(element_at(DType::Float16, Bytes{0x00, 0xc1}, 0), -2.5);
  EXPECT_EQ(element_at(DType::Float16, Bytes{0x01, 0x00}, 0), 0x1p-24);
  EXPECT_EQ(element_at(DType::BFloat16, Bytes{0xc0, 0x3f}, 0), 1.5);
}

}  // namespace ptekit
