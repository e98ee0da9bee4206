#include "backend/linked_kernels.h"

#include "backend/cascade/emit.h"
#include "backend/generic/float/layers.h"
#include "backend/generic/int8/int4.h"
#include "backend/generic/int8/layers.h"
#include "backend/generic/int8/nodes.h"
#include "backend/generic/math/indexing.h"
#include "backend/generic/math/lines.h"
#include "backend/generic/recurrent/kernels.h"
#include "backend/helium/float_kernels.h"
#include "backend/layout.h"
#include "backend/nodes.h"

namespace ptekit {
namespace {

std::vector<Kernel> joined_kernels(std::initializer_list<std::vector<Kernel>> lists) {
  std::vector<Kernel> all;
  for (const std::vector<Kernel>& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

std::vector<Kernel> int16_map_kernels(const Features& features) {
  const auto of = [&](Function function) { return quantized_map_kernels(features, function, DType::Int16); };
  using enum Function;
  return joined_kernels({of(Add), of(Subtract), of(Multiply), of(Minimum), of(Maximum)});
}

// clang-format off
std::vector<Kernel> kernels_of_work(ir::Work work, const Features& features) {
  using enum ir::Work;
  constexpr DType kInt8 = DType::Int8;
  constexpr DType kInt16 = DType::Int16;
  switch (work) {
    case Gather: return take_kernels();
    case Scatter: return put_kernels();
    case RunningSum: return running_sum_kernels();
    case Rank: return ranking_kernels();
    case Softmax: return float_softmax_kernels();
    case Resample: return resampling_kernels();
    case GridSample: return {grid_sample_kernel()};
    case Convolution: return float_convolution_kernels();
    case MatMul: return float_matmul_kernels();
    case AveragePool: return float_average_pooling_kernels();
    case MaxPool: return float_max_pooling_kernels();
    case Quantize: return quantize_kernels(features);
    case Dequantize: return dequantize_kernels(features);
    case Table: return table_kernels(features, kInt8);
    case Int8Softmax: return quantized_softmax_kernels(features, kInt8, kInt8);
    case Int8Convolution: return joined_kernels({convolution_kernels(features), {unpack_kernel()}});
    case Int8TransposedConvolution: return joined_kernels({transposed_convolution_kernels(features), {unpack_kernel()}});
    case Int8MatMul:
      return joined_kernels({convolution_kernels(features), int8_matmul_kernels(features), {unpack_kernel()}});
    case Int8AveragePool: return joined_kernels({pooling_kernels(features, true), {running_pool_kernel(kInt8)}});
    case Int8MaxPool: return joined_kernels({pooling_kernels(features, false), {running_pool_kernel(kInt8)}});
    case Int8Add: return quantized_map_kernels(features, Function::Add);
    case Int8Multiply: return quantized_map_kernels(features, Function::Multiply);
    case QuantizedDivide: return quantized_map_kernels(features, Function::Divide);
    case Int8Minimum: return quantized_map_kernels(features, Function::Minimum);
    case Int8Maximum: return quantized_map_kernels(features, Function::Maximum);
    case Int8Bilinear: return {bilinear_kernel(features)};
    case MaskedSoftmax: return {masked_softmax_kernel(features)};
    case Normalize: return {normalize_kernel(features)};
    case Fourier: return {fourier_kernel()};
    case Gru: return gru_kernels(features);
    case Int8Subtract: return quantized_map_kernels(features, Function::Subtract);
    case QuantizeByQuotient: return quantize_by_division_kernels(features);
    case Requantize: return requantize_kernels(features);
    case QuantizedSum:
      return joined_kernels({quantized_sum_kernels(features, kInt8), quantized_sum_kernels(features, kInt16),
                             {running_pool_kernel(kInt8), running_pool_kernel(kInt16)}});
    case Lstm: return lstm_kernels(features);
    case Svdf: return svdf_kernels(features);
    case Int16Convolution:
      return joined_kernels({convolution_kernels(features, kInt16), transposed_convolution_kernels(features, kInt16)});
    case Int16Pool:
      return joined_kernels({pooling_kernels(features, true, kInt16), pooling_kernels(features, false, kInt16),
                             {running_pool_kernel(kInt16)}});
    case Int16Map: return int16_map_kernels(features);
    case Int16Activation: return int16_activation_kernels(features);
    case Int16Softmax:
      return joined_kernels({quantized_softmax_kernels(features, kInt8, kInt16),
                             quantized_softmax_kernels(features, kInt16, kInt16)});
  }
  return {};
}
// clang-format on

}  // namespace

std::vector<Kernel> kernels_for(const std::vector<ir::Need>& needs, const Features& features) {
  std::vector<Kernel> kernels = copy_kernels(features);  // any operation may need its operands rearranged
  kernels.push_back(cascade_kernel());
  for (const ir::Need& need : needs) {
    const auto* function = std::get_if<Function>(&need);
    for (const Kernel& kernel :
         function != nullptr ? function_kernels(*function) : kernels_of_work(std::get<ir::Work>(need), features)) {
      kernels.push_back(kernel);
      if (const auto wide = helium_form(kernel, features)) kernels.push_back(*wide);
    }
  }
  return kernels;
}

}  // namespace ptekit
