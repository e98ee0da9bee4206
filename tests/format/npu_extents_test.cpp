#include "format/npu_extents.h"

#include <gtest/gtest.h>

#include "support/sample_programs.h"

namespace ptekit::testing {
namespace {

// Of a pooling whose output is 4 rows of 8 by 20 channels, at offset 0x100 of region 2.
uint64_t extent_of_output(uint32_t config_word, uint32_t precision, uint32_t row_stride,
                          uint32_t rows_in_first_tile = 4) {
  const std::vector<uint32_t> commands = {0x0002'011f,
                                          0x4010,
                                          0x100,
                                          0x0003'0112,
                                          0x0007'0111,
                                          0x0013'0113,
                                          0x0007'011a,  // place and size
                                          (rows_in_first_tile - 1) << 16 | 0x011b,
                                          precision << 16 | 0x0114,
                                          0x4014,
                                          20,
                                          0x4015,
                                          row_stride,
                                          0x4016,
                                          128,  // strides
                                          0x0005,
                                          0xffff'0000};
  const Bytes payload = cop1_payload(config_word, commands);
  return npu_written_extents(read_npu_payload(payload))[2];
}

TEST(NpuExtents, FollowTheOutputsLayout) {
  EXPECT_EQ(extent_of_output(kEthosU55x128, 0x0001, 160), 0x100 + 4 * 8 * 20);
  EXPECT_EQ(extent_of_output(kEthosU55x128, 0x0001, 160, 1), 0x100 + 8 * 20);
  EXPECT_EQ(extent_of_output(kEthosU55x128, 0x0041, 256), 0x100 + 4 * 256 - 12);  // the last brick holds 4 channels
}

TEST(NpuExtents, AChainedOutputIsInNoRegion) {
  EXPECT_EQ(extent_of_output(kEthosU85x256, 0x8001, 160), 0);
  EXPECT_EQ(extent_of_output(kEthosU55x128, 0x8001, 160), 0x100 + 4 * 8 * 20);  // there the bit is a rounding mode
}

}  // namespace
}  // namespace ptekit::testing
