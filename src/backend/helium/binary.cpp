// Arithmetic on pairs of elements, for kernels/helium/binary.h.
#include "kernels/helium/binary.h"

#include <algorithm>
#include <cmath>

#include "backend/generic/int8/binary.h"
#include "backend/helium/emit.h"
#include "backend/helium/layer.h"

namespace ptekit::helium {
namespace {

enum class RowKind { Adjacent, Repeating, Other };

RowKind kind_of_rows(const std::vector<LoopAxis>& loops, DType dtype) {
  const std::vector<int64_t>& steps = loops.front().steps;
  const int64_t size = size_of(dtype);
  if (steps == std::vector{size, size, size}) return RowKind::Adjacent;
  const bool repeats = steps == std::vector<int64_t>{size, 0, size} || steps == std::vector<int64_t>{size, size, 0};
  return repeats ? RowKind::Repeating : RowKind::Other;
}

// The one for adjacent rows, and the one for repeating rows.
std::vector<Kernel> binary_kernels_of(std::string_view operation, DType dtype) {
  return {kernel_named("binary.h", fmt::format("binary<{}>", operation), {dtype}),
          kernel_named("binary.h", fmt::format("repeating_binary<{}>", operation), {dtype})};
}

std::vector<Kernel> binary_kernels_of(ir::Function function, DType dtype) {
  using enum ir::Function;
  if (function == Divide) return {};
  const std::string_view operation = function == Multiply  ? "QuantizedMultiply"
                                     : function == Minimum ? "QuantizedMinimum"
                                     : function == Maximum ? "QuantizedMaximum"
                                                           : "Addition";
  return binary_kernels_of(fmt::format("{}<int{}_t>", operation, 8 * size_of(dtype)), dtype);
}

template <bool kAffine>
struct VectorAdd {
  static constexpr Rate kStep{"step of helium::binary", 69};
  static constexpr Rate kRun{"run of helium::binary's innermost loop", 70};
  static constexpr Rate kPiece{"piece of such a run, where an input repeats", 81};
  static constexpr Rate kOctet = kAffine ? Rate{"eight outputs of an affine addition", 16.2}
                                         : Rate{"eight outputs of an addition with the full rounding", 62};

  static auto operation_of(const Int8Addition& layer) {
    if constexpr (kAffine) {
      return as_affine(layer.add);
    } else {
      return with_right_shifts(layer.add);
    }
  }

  static std::vector<Kernel> kernels(const Features&) {
    return kAffine ? binary_kernels_of("AffineAdd", DType::Int8) : binary_kernels_of(ir::Function::Add, DType::Int8);
  }

  static RowKind kind_of(const Int8Addition& layer, const KernelContext& context) {
    return kind_of_rows(layer.loops(context.output), DType::Int8);
  }

  static bool accepts(const Int8Addition& layer, const KernelContext& context) {
    return kind_of(layer, context) != RowKind::Other && operation_of(layer).has_value();
  }

  static Estimate estimate(const Int8Addition& layer, const KernelContext& context) {
    const int64_t length = layer.loops(context.output).front().count;
    const int64_t runs = context.output.elements() / length;
    Estimate estimate;
    estimate.add(kStep, 1);
    estimate.add(kRun, runs);
    if (kind_of(layer, context) == RowKind::Repeating)
      estimate.add(kPiece, runs * divide_up<int64_t>(length, device::helium::kRepeatedBytes));
    estimate.add(kOctet, runs * divide_up(length, 8));
    return estimate;
  }

  static void emit(Builder& builder, const Int8Addition& layer, const KernelContext& context) {
    const Kernel kernel = kernels(context.features).at(static_cast<size_t>(kind_of(layer, context)));
    layer.emit_loops(builder, kernel, operation_of(layer).value(), context.output,
                     kAffine ? device::helium::kAffineOverread : 0);
  }
};

}  // namespace

extern constexpr AdditionRow kAffineAdd = row_of<Int8Addition, VectorAdd<true>>("helium::affine_add");
extern constexpr AdditionRow kRoundingAdd = row_of<Int8Addition, VectorAdd<false>>("helium::rounding_add");

template <class Integer>
std::optional<device::Addition<Integer>> with_right_shifts(device::Addition<Integer> add) {
  for (device::Rescale* scale : {&add.first.scale, &add.second.scale}) {
    // One half, which is exact either way for the even numbers that it scales.
    if (scale->multiplier == 1 << 30 && scale->shift == 0) *scale = {INT32_MAX, -1};
    if (!is_right_shift(*scale)) return std::nullopt;
  }
  return is_right_shift(add.scale) ? std::optional(add) : std::nullopt;
}

template std::optional<device::Addition<int8_t>> with_right_shifts(device::Addition<int8_t>);
template std::optional<device::Addition<int16_t>> with_right_shifts(device::Addition<int16_t>);

std::optional<Kernel> binary_kernel(const Features& features, ir::Function function, const Operand& first,
                                    const Operand& second) {
  if (!features.mve) return std::nullopt;
  // In the loops that emit_quantized_binary() will make.
  const TensorType type = binary_result_type(first, second);
  const Operand output{0, 0, type.dtype, type.shape, type.strides()};
  const auto kind = static_cast<size_t>(
      kind_of_rows(loop_axes({output, broadcast_to(first, type.shape), broadcast_to(second, type.shape)}), type.dtype));
  const std::vector<Kernel> kernels = binary_kernels_of(function, type.dtype);
  return kind < kernels.size() ? std::optional(kernels[kind]) : std::nullopt;
}

void list_binary_kernels(const Features& features, ir::Function function, DType dtype, std::vector<Kernel>& kernels) {
  if (features.mve) std::ranges::copy(binary_kernels_of(function, dtype), std::back_inserter(kernels));
}

}  // namespace ptekit::helium
