// Pooling. With a 1x1 kernel it is also how the NPU copies, rescales and looks up.
#include <algorithm>
#include <numeric>

#include "npu/accumulators.h"
#include "npu/activation.h"
#include "npu/faults.h"
#include "npu/feature_map.h"
#include "npu/kernel.h"
#include "npu/operations.h"
#include "npu/scale_registers.h"

namespace ptekit::npu {
namespace {

enum class Pooling : uint8_t { Max, Average, ReduceSum, Sum, None, Min, ArgmaxX };

// Calls reduce(accumulators, tap, channels) for each tap of each position of the output.
template <class Reduce>
void slide(const Kernel& kernel, const Volume& input, Volume& accumulators, Reduce reduce) {
  for (int y = 0; y < accumulators.extent.height; ++y) {
    for (int x = 0; x < accumulators.extent.width; ++x) {
      kernel.for_each_tap(input, y, x,
                          [&](int64_t tap, const int64_t* values) { reduce(accumulators.at(y, x), tap, values); });
    }
  }
}

template <class Combine>
Volume pool_channels(Machine& machine, const Kernel& kernel, int64_t start, Combine combine) {
  const Extent extent = output_extent(machine);
  Volume result = carried_accumulators(machine).value_or(Volume(extent, start));
  slide(kernel, read_kernel_input(machine, kernel, extent.depth), result,
        [&](int64_t* into, int64_t /*tap*/, const int64_t* values) {
          std::transform(into, into + extent.depth, values, into, combine);
        });
  return result;
}

Volume sum_channels(Machine& machine, const Kernel& kernel) {
  const Extent extent = output_extent(machine);
  if (extent.depth != 1) fault("it sums over channels into an OFM of depth {}, not 1", extent.depth);
  const int depth = machine.registers.size(Reg::IfmDepth);
  Volume result = carried_accumulators(machine).value_or(Volume(extent));
  slide(kernel, read_kernel_input(machine, kernel, depth), result,
        [&](int64_t* into, int64_t /*tap*/, const int64_t* values) {
          *into = std::accumulate(values, values + depth, *into);
        });
  return result;
}

// Padding does not count, and halves round away from zero.
void divide_by_taps(const Kernel& kernel, Volume& sums) {
  const auto taps_on_input = [](const KernelAxis& axis, int output) {
    int64_t count = 0;
    for (int tap = 0; tap < axis.taps; ++tap) count += axis.covers(axis.position(output, tap)) ? 1 : 0;
    return count;
  };
  for (int y = 0; y < sums.extent.height; ++y) {
    for (int x = 0; x < sums.extent.width; ++x) {
      const int64_t count = taps_on_input(kernel.y, y) * taps_on_input(kernel.x, x);
      if (count == 0) not_modelled("the average of a window that lies wholly on padding");
      for (int64_t& sum : std::span(sums.at(y, x), sums.extent.depth)) {
        sum = (sum < 0 ? sum - count / 2 : sum + count / 2) / count;
      }
    }
  }
}

// The position of the first maximum, in the accumulator's bits from 16 up.
Volume find_maxima(Machine& machine, const Kernel& kernel) {
  const Scale scale = global_scale(machine);
  if (carried_accumulators(machine) || kernel.y.taps != 1 || !uses_global_scale(machine) || scale.multiplier != 1 ||
      scale.shift != 16 || scale.rounding != Rounding::Down) {
    not_modelled("an argmax that yields more than the position in a row");
  }
  const Extent extent = output_extent(machine);
  constexpr int64_t kPositions = 1 << 16;
  Volume best(extent, INT64_MIN);
  slide(kernel, read_kernel_input(machine, kernel, extent.depth), best,
        [&](int64_t* into, int64_t tap, const int64_t* values) {
          for (int i = 0; i < extent.depth; ++i) {
            into[i] = std::max(into[i], values[i] * kPositions + (kPositions - 1 - tap));
          }
        });
  for (int64_t& value : best.values) value = (kPositions - 1 - (value & (kPositions - 1))) << 16;
  return best;
}

Volume accumulate_pooling(Machine& machine, Pooling mode, const Kernel& kernel) {
  switch (mode) {
    case Pooling::Max:
      return pool_channels(machine, kernel, INT32_MIN, [](int64_t a, int64_t b) { return std::max(a, b); });
    case Pooling::Min:
      return pool_channels(machine, kernel, INT32_MAX, [](int64_t a, int64_t b) { return std::min(a, b); });
    case Pooling::Average:
    case Pooling::Sum:
      return pool_channels(machine, kernel, 0, std::plus<>());
    case Pooling::ReduceSum:
      return sum_channels(machine, kernel);
    case Pooling::ArgmaxX:
      return find_maxima(machine, kernel);
    case Pooling::None:
      break;
  }
  return carried_accumulators(machine).value_or(Volume(output_extent(machine)));
}

}  // namespace

void pool(Machine& machine, const NpuCommand& command) {
  const bool is_u85 = machine.config.is_u85();
  if (command.parameter > static_cast<int>(is_u85 ? Pooling::ArgmaxX : Pooling::ReduceSum)) {
    not_modelled("pooling mode {}", command.parameter);
  }
  const auto mode = static_cast<Pooling>(command.parameter);
  const Kernel kernel = read_kernel(machine);
  Volume accumulators = accumulate_pooling(machine, mode, kernel);

  // Without padding, a U55 or U65 only sums, and the division is part of the scale.
  const bool divides = mode == Pooling::Average && (is_u85 || kernel.y.is_padded || kernel.x.is_padded);
  if (divides) {
    if (uses_global_scale(machine) && !global_scale(machine).is_identity()) {
      not_modelled("an average that is both divided by the NPU and scaled");
    }
    divide_by_taps(kernel, accumulators);
  }
  if (!is_u85 && !uses_global_scale(machine) && (divides || mode == Pooling::Max)) {
    activate_and_write(machine, std::move(accumulators));  // these two read no scale records
  } else {
    finish_accumulators(machine, std::move(accumulators));
  }
}

}  // namespace ptekit::npu
