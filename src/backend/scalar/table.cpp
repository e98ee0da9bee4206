// The kernels for processors without SIMD, which all others can run too.
#include "backend/kernel_table.h"

namespace ptekit {
namespace scalar_family {
extern const ConvolutionRow kGemm, kGemv, kWinograd, kDepthwise, kPlanes, kInt16Gemm, kInt16Gemv, kInt16Depthwise;
extern const AdditionRow kAffineAdd, kAdd;
}  // namespace scalar_family

const KernelTable& scalar_table() {
  static const KernelTable table{
      .int8 = {.convolution = {&scalar_family::kGemm, &scalar_family::kGemv, &scalar_family::kWinograd,
                               &scalar_family::kDepthwise, &scalar_family::kPlanes},
               .addition = {&scalar_family::kAffineAdd, &scalar_family::kAdd}},
      .int16 = {.convolution = {&scalar_family::kInt16Gemm, &scalar_family::kInt16Gemv,
                                &scalar_family::kInt16Depthwise}},
  };
  return table;
}

}  // namespace ptekit
