// A transposed convolution as ordinary ones. Output positions that are a stride apart are reached by the same taps, so
// each such phase is a convolution with a stride of 1, whose filter is those taps in reverse.
#include "compile/int8/helium/emit.h"
#include "compile/int8/helium/layer.h"

namespace ptekit::helium {
namespace {

constexpr int64_t kMaxPhases = 64;

struct Phase {
  int64_t start = 0;  // in the output
  device::WindowAxis axis{};
  std::vector<int64_t> taps;  // of the original filter; none if the phase gets only the bias
};

std::vector<Phase> phases_of(const device::WindowAxis& axis) {
  std::vector<Phase> phases;
  for (int32_t start = 0; start < std::min(axis.stride, axis.output); ++start) {
    Phase& phase = phases.emplace_back(Phase{start});
    for (int32_t tap = axis.kernel - 1; tap >= 0; --tap) {
      if ((start + axis.pad - tap) % axis.stride == 0) phase.taps.push_back(tap);
    }
    const int32_t kernel = std::max(narrow(std::ssize(phase.taps)), 1);
    const int32_t pad = kernel - 1 - (start + axis.pad) / axis.stride;  // negative where the phase skips some input
    phase.axis = {axis.input, divide_up(axis.output - start, axis.stride), kernel, 1, 1, pad};
  }
  return phases;
}

std::vector<int8_t> phase_weights(const Int8Convolution& layer, const Phase& rows, const Phase& columns) {
  const int64_t depth = layer.input_channels();
  std::vector<int8_t> weights;
  for (int64_t channel = 0; channel < layer.output_channels(); ++channel) {
    for (const int64_t y : rows.taps) {
      for (const int64_t x : columns.taps) {
        const int8_t* tap =
            &layer.weights[channel * layer.filter_size() + (y * layer.window.columns.kernel + x) * depth];
        weights.insert(weights.end(), tap, tap + depth);
      }
    }
  }
  weights.resize(layer.output_channels() * rows.axis.kernel * columns.axis.kernel * depth);
  return weights;
}

}  // namespace

std::optional<Operand> emit_transposed_convolution(Builder& builder, const Int8Convolution& layer) {
  const auto& [batches, down, across] = layer.window;
  if (!builder.features().mve || !is_within_limits(layer) || down.dilation != 1 || across.dilation != 1 ||
      int64_t{down.stride} * across.stride > kMaxPhases) {
    return std::nullopt;
  }
  Operand output = builder.temporary(layer.output_type());
  const int64_t row_bytes = across.output * layer.output_channels();
  Int8Convolution ordinary = layer;
  for (const Phase& rows : phases_of(down)) {
    for (const Phase& columns : phases_of(across)) {
      ordinary.window = {batches, rows.axis, columns.axis};
      ordinary.weights = phase_weights(layer, rows, columns);
      const Operand phase_rows = sliced(output, 2, rows.start, rows.axis.output, down.stride);
      Layer part = whole_layer(ordinary, sliced(phase_rows, 3, columns.start, columns.axis.output, across.stride));
      part.output_pixel_step = across.stride * layer.output_channels();
      part.output_row_step = down.stride * row_bytes;
      part.output_image_step = down.output * row_bytes;
      part.is_whole = false;
      emit_dense_convolution(builder, part);
    }
  }
  return output;
}

void list_transposed_convolution_kernels(const Features& features, std::vector<Kernel>& kernels) {
  if (features.mve) kernels.push_back(dense_convolution_kernel());
}

}  // namespace ptekit::helium
