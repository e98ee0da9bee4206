// Between real numbers and the integers that stand for them.
#pragma once

#include <optional>

#include "graph/tensor.h"

namespace ptekit {

// Whether a tensor of this type holds integers with a scale, and not the real numbers themselves.
inline bool is_quantized(DType dtype, const std::optional<Quantization>& quantization) {
  return quantization && !is_float(dtype) && dtype != DType::Bool;
}

// The least and the greatest real value that such a tensor can stand for. A float tensor passes through int8.
std::pair<double, double> real_range(DType dtype, const Quantization& quantization);

// As a model's own quantise operator rounds. `values` are float32.
Array quantized(const Array& values, DType dtype, const Quantization& quantization);

// How many of these float32 values lie outside the range.
int64_t count_clipped(const Array& values, DType dtype, const Quantization& quantization);

// The real value of each element, in C order.
std::vector<double> real_values(const Array& array, const std::optional<Quantization>& quantization = {});

}  // namespace ptekit
