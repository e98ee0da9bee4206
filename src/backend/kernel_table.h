// Each family of processors has a table of its int8 and int16 kernels, with a row for each way to run a layer. A row
// sees only whole layers: a cascade has already turned each band of output rows into a smaller layer.
#pragma once

#include <algorithm>

#include "backend/estimate.h"
#include "backend/generic/int8/addition.h"
#include "backend/generic/int8/layers.h"

namespace ptekit {

// Where a layer is to run.
struct KernelContext {
  Features features;
  Operand output;  // of the layer's shape, with any strides

  // Whether nothing follows `output` in its buffer, which may then grow for a kernel that writes past its end.
  bool may_overrun = false;

  // The arena is at least this large anyway, so a layer with smaller tensors can spend the difference on scratch.
  int64_t arena_floor = 0;

  Tuning tuning;
  int64_t spare_arena = 0;             // that a kernel may take to be faster, beyond the least that the layer needs
  const Schedule* schedule = nullptr;  // of the steps so far
  Precedent* precedent = nullptr;      // in a cascade

  bool links(std::string_view name) const {
    return schedule != nullptr &&
           std::ranges::any_of(schedule->kernels, [&](const auto& kernel) { return kernel->name == name; });
  }
};

template <class Layer>
struct KernelRow {
  std::string_view name;
  std::vector<Kernel> (*kernels)(const Features&);  // all that `emit` may link, but for copies
  bool (*accepts)(const Layer&, const KernelContext&);

  // These two are called only with what the row accepts.
  Estimate (*estimate)(const Layer&, const KernelContext&);
  void (*emit)(Builder&, const Layer&, const KernelContext&);

  bool (*serves)(const Features&) = nullptr;  // null for every processor that can run its table
};

// The row of a struct whose static members have those names.
template <class Layer, class Definition>
constexpr KernelRow<Layer> row_of(std::string_view name, bool (*serves)(const Features&) = nullptr) {
  return {name, Definition::kernels, Definition::accepts, Definition::estimate, Definition::emit, serves};
}

// Its window is that of transposed_axis().
struct QuantizedTransposedConvolution : QuantizedConvolution {};

using ConvolutionRow = KernelRow<QuantizedConvolution>;
using TransposedConvolutionRow = KernelRow<QuantizedTransposedConvolution>;
using PoolingRow = KernelRow<QuantizedPooling>;
using AdditionRow = KernelRow<Int8Addition>;

template <class Layer>
using KernelRows = std::vector<const KernelRow<Layer>*>;

// For tensors of one type.
struct RowsByLayer {
  KernelRows<QuantizedConvolution> convolution;
  KernelRows<QuantizedTransposedConvolution> transposed_convolution;
  KernelRows<QuantizedPooling> max_pooling;
  KernelRows<QuantizedPooling> average_pooling;
  KernelRows<Int8Addition> addition;
};

struct KernelTable {
  bool Features::* needs = nullptr;  // null if every processor can run it
  RowsByLayer int8;
  RowsByLayer int16;
};

// Each is in its family's table.cpp. The generic table takes every layer.
const KernelTable& helium_table();
const KernelTable& dsp_table();
const KernelTable& scalar_table();
const KernelTable& generic_table();

}  // namespace ptekit
