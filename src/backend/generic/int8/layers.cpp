// Emits whole layers into new temporaries.
#include "backend/generic/int8/layers.h"

#include "backend/chooser.h"
#include "backend/generic/int8/int4.h"
#include "backend/generic/int8/sums.h"
#include "backend/layout.h"

namespace ptekit {
namespace {

template <class Layer>
Operand emit_whole(Builder& builder, const Layer& layer) {
  Operand output = builder.temporary(layer.output_type());
  emit_cheapest(builder, layer, context_for(builder, output));
  return output;
}

template <class Layer>
Operand emit_with_weights(Builder& builder, QuantizedConvolution layer) {
  if (layer.input.dtype == DType::Int8) simplify_constant_outputs(layer);
  if (!has_int4_weights(layer)) return emit_whole(builder, Layer{std::move(layer)});
  const size_t first_step = builder.steps().size();
  Operand output = builder.temporary(layer.output_type());
  int64_t first = 0;
  for (const QuantizedConvolution& slice : in_slices(layer)) {
    emit_cheapest(builder, Layer{slice}, context_for(builder, sliced(output, 1, first, slice.output_channels())));
    first += slice.output_channels();
  }
  pack_int4_tables(builder, first_step);
  return output;
}

}  // namespace

Operand emit_convolution(Builder& builder, const QuantizedConvolution& layer) {
  return emit_with_weights<QuantizedConvolution>(builder, layer);
}

Operand emit_transposed_convolution(Builder& builder, const QuantizedConvolution& layer) {
  Operand output = emit_with_weights<QuantizedTransposedConvolution>(builder, layer);
  // With one phase, the scalar and DSP kernels slide the output down over the input. A copy lets the arena's packer
  // move it up again, as it can after several phases.
  const auto is_plain = [](const device::WindowAxis& axis) { return axis.stride == 1 && axis.dilation == 1; };
  if (builder.features().mve || !is_plain(layer.window.rows) || !is_plain(layer.window.columns)) return output;
  return copied(builder, output, channels_last_order());
}

Operand emit_pooling(Builder& builder, const QuantizedPooling& layer) { return emit_whole(builder, layer); }

Operand emit_add(Builder& builder, const Operand& first, const Operand& second, const device::QuantizedAdd& add) {
  return emit_whole(builder, Int8Addition(first, second, add));
}

std::vector<Kernel> convolution_kernels(const Features& features, DType dtype) {
  return candidate_kernels(features, QuantizedConvolution{.input = {.dtype = dtype}});
}

std::vector<Kernel> transposed_convolution_kernels(const Features& features, DType dtype) {
  return candidate_kernels(features, QuantizedTransposedConvolution{{.input = {.dtype = dtype}}});
}

std::vector<Kernel> pooling_kernels(const Features& features, bool average, DType dtype) {
  return candidate_kernels(features, QuantizedPooling{.input = {.dtype = dtype}, .average = average});
}

std::vector<Kernel> add_kernels(const Features& features) { return candidate_kernels(features, Int8Addition{}); }

}  // namespace ptekit
