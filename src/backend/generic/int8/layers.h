// The heavy quantised layers, free of any operator's argument list. Emitting one chooses a kernel for the processor,
// packs the weights for it, and returns the output. backend/chooser.h can also emit one into a given destination.
#pragma once

#include "backend/window.h"
#include "kernels/fixed_point.h"
#include "kernels/scalar/quantized_binary.h"

namespace ptekit {

// Convolution in all its forms. Depthwise has a group per input channel; a linear layer is a 1x1 window on one row.
// The weights are int8. The input is int8 or int16, and the output has its type.
struct QuantizedConvolution {
  Operand input;  // [batches, channels, rows, columns], dense and channels last
  device::Window window{};
  int64_t groups = 1;
  std::vector<int8_t> weights;          // [output channel, kernel row, kernel column, input channel of the group]
  std::vector<int32_t> bias;            // per output channel
  std::vector<device::Rescale> scales;  // per output channel
  int32_t input_zero_point = 0;         // which is also the value of the padding
  device::OutputRange range{};
  std::vector<int64_t> wide_bias;  // in place of `bias`, for an int16 layer that rounds once

  bool rounds_once() const { return !wide_bias.empty(); }
  int64_t element_bytes() const { return size_of(input.dtype); }
  int64_t input_channels() const { return input.shape[1]; }
  int64_t output_channels() const { return std::ssize(scales); }
  int64_t filter_size() const { return std::ssize(weights) / output_channels(); }
  TensorType output_type() const { return ptekit::output_type(window, input.dtype, output_channels()); }
  int64_t macs() const { return output_type().elements() * filter_size(); }
};

struct QuantizedPooling {
  Operand input;  // as above
  device::Window window{};
  bool average = false;
  int32_t min = INT8_MIN;
  int32_t max = INT8_MAX;

  int64_t channels() const { return input.shape[1]; }
  TensorType output_type() const { return ptekit::output_type(window, input.dtype, channels()); }
};

Operand emit_convolution(Builder& builder, const QuantizedConvolution& layer);
Operand emit_transposed_convolution(Builder& builder, const QuantizedConvolution& layer);
Operand emit_pooling(Builder& builder, const QuantizedPooling& layer);

// The operands have any strides, and broadcast.
Operand emit_add(Builder& builder, const Operand& first, const Operand& second, const device::QuantizedAdd& add);

// The results keep the order of their input. The integers are int8, uint8, int16 or uint16.
Operand emit_quantize(Builder& builder, const Operand& x, DType dtype, float scale, const device::OutputRange& range);
Operand emit_dequantize(Builder& builder, const Operand& x, float scale, int32_t zero_point);

// All that the functions above may emit.
std::vector<Kernel> convolution_kernels(const Features& features, DType dtype = DType::Int8);
std::vector<Kernel> transposed_convolution_kernels(const Features& features, DType dtype = DType::Int8);
std::vector<Kernel> pooling_kernels(const Features& features, bool average, DType dtype = DType::Int8);
std::vector<Kernel> add_kernels(const Features& features);
std::vector<Kernel> quantize_kernels(const Features& features);
std::vector<Kernel> dequantize_kernels(const Features& features);

}  // namespace ptekit
