#include "backend/cascade/stage.h"

#include <algorithm>
#include <map>

#include "backend/generic/int8/nodes.h"
#include "backend/layout.h"
#include "kernels/scalar/running_pool.h"

namespace ptekit {
namespace {

constexpr int64_t kMostRows = 1 << 20;
constexpr int64_t kLeastBandPixels = 3;                     // with fewer, a convolution loads each weight for each use
constexpr int64_t kLeastBandBytes = 16;                     // with fewer, any kernel spends its time on being called
constexpr int64_t kFirstRowTime = int64_t{64} * 9 * 5 * 7;  // which the usual upsamplings divide

template <class... Operations>
bool is_one_of(const ir::Node& node) {
  return (... || (node.as<Operations>() != nullptr));
}

std::optional<size_t> outermost_axis(const Operand& x) {
  for (const size_t axis : x.order()) {
    if (x.shape[axis] > 1) return axis;
  }
  return std::nullopt;
}

int64_t reach_of(const ir::WindowAxis& axis) { return int64_t{axis.kernel - 1} * axis.dilation + 1; }

// The axis of a window that an image's axis 2 or 3 is.
template <class Window>
auto& window_along(Window& window, size_t axis) {
  return axis == 2 ? window.rows : window.columns;
}

template <class SourceOf>
void set_sources(Stage& stage, int64_t rows, SourceOf source_of) {
  stage.sources.reserve(rows);
  for (int64_t row = 0; row < rows; ++row) stage.sources.push_back(source_of(row));
}

// The phase is the padding of a band that starts with the row.
bool follow_window(Stage& stage, const ir::Window& window, bool is_transposed) {
  if (stage.axis < 2) return false;
  const ir::WindowAxis& axis = window_along(window, stage.axis);
  (is_transposed ? stage.growth : stage.stride) = axis.stride;
  stage.input_axes[0] = stage.axis;
  set_sources(stage, axis.output, [&](int64_t row) -> Stage::Source {
    if (!is_transposed) {
      const int64_t top = row * axis.stride - axis.pad;
      const int64_t first = std::max<int64_t>(top, 0);
      return {{first, std::min<int64_t>(top + reach_of(axis), axis.input)}, first - top};
    }
    // Input row i reaches the output from i * stride - pad on. A row that none reaches still names one.
    const int64_t top = row + axis.pad;
    const int64_t last = std::min<int64_t>(top / axis.stride, axis.input - 1);
    const int64_t first =
        std::min(divide_up<int64_t>(std::max<int64_t>(top - reach_of(axis) + 1, 0), axis.stride), last);
    return {{first, last + 1}, top - first * axis.stride};
  });
  return true;
}

// Rates must be whole, so that the pattern of the bands repeats.
template <class SourceOf>
bool follow_resizing(Stage& stage, size_t input_axis, SourceOf source_of) {
  const int64_t from = stage.inputs[0].shape[input_axis];
  const int64_t to = stage.result.shape[stage.axis];
  if (std::max(from, to) % std::min(from, to) != 0) return false;
  (to > from ? stage.growth : stage.stride) = std::max(from, to) / std::min(from, to);
  stage.input_axes[0] = input_axis;
  set_sources(stage, to, source_of);
  return true;
}

// Each row is made from the same row of the first few inputs, unless they broadcast along the axis.
bool follow_rows(Stage& stage, size_t inputs) {
  for (size_t i = 0; i < std::min(inputs, stage.inputs.size()); ++i) {
    const Operand& input = stage.inputs[i];
    if (stage.axis + input.rank() < stage.result.rank()) continue;
    const size_t axis = stage.axis + input.rank() - stage.result.rank();
    if (input.shape[axis] > 1) stage.input_axes[i] = axis;
  }
  set_sources(stage, stage.result.shape[stage.axis], [](int64_t row) { return Stage::Source{{row, row + 1}}; });
  return true;
}

// The axes that a pooling or a sum takes in whole, if it is one that integers make the same in any order.
std::optional<AxisSet> pooled_axes(const EmittedLayer& layer) {
  if (const auto* sum = layer.node->as<ir::QuantizedSum>()) return sum->axes;
  const auto* pool = layer.node->as<ir::Pool>();
  const auto covers = [](const ir::WindowAxis& axis) {
    return axis.output == 1 && axis.kernel - axis.pad >= axis.input;
  };
  if (pool == nullptr || !pool->quantized || !covers(pool->window.rows) || !covers(pool->window.columns) ||
      int64_t{pool->window.rows.input} * pool->window.columns.input > device::kMostInt16InWord) {
    return std::nullopt;
  }
  return AxisSet{false, false, true, true};
}

bool follow_reduction(Stage& stage) {
  const std::optional<AxisSet> pooled = pooled_axes(stage);
  const std::optional<size_t> axis = outermost_axis(stage.inputs.empty() ? Operand() : stage.inputs[0]);
  if (!pooled || !axis || !(*pooled)[*axis] || stage.inputs[0].shape[*axis] > kMostRows) return false;
  stage.reduces = true;
  stage.input_axes[0] = stage.axis = *axis;
  const int64_t rows = stage.inputs[0].shape[*axis];
  set_sources(stage, rows, [&](int64_t row) {
    return Stage::Source{{row, row + 1}, row == 0 ? 1 : row + 1 == rows ? 2 : 0};
  });
  return true;
}

bool follow_resample(Stage& stage, const ir::Resample& op) {
  std::map<std::vector<float>, int64_t> phases;
  return follow_resizing(stage, stage.axis, [&](int64_t row) {
    const auto& [first, weights] = op.spans[row];
    return Stage::Source{{first, first + std::ssize(weights)}, phases.emplace(weights, phases.size()).first->second};
  });
}

bool follow_bilinear(Stage& stage, const ir::Int8Bilinear& op) {
  constexpr int64_t kOne = 1 << ir::Int8Bilinear::kFractionBits;
  return stage.axis >= 2 && follow_resizing(stage, stage.axis, [&](int64_t row) {
           const int64_t place = (stage.axis == 2 ? op.rows : op.columns)[row];
           return Stage::Source{{place / kOne, divide_up(place, kOne) + 1}, place % kOne};
         });
}

bool follow_gather(const Builder& builder, Stage& stage, const ir::Indexing& indexing) {
  const Operand& index = stage.inputs[1];
  if (stage.inputs.size() != 2 || indexing.per_element || index.rank() != 1) return false;
  if (indexing.axes[0] != stage.axis) return follow_rows(stage, 1);
  if (index.dtype != DType::Int32 || !builder.is_constant(index)) return false;
  const std::vector<int32_t> positions = builder.values<int32_t>(index);
  return follow_resizing(stage, stage.axis,
                         [&](int64_t row) { return Stage::Source{{positions[row], int64_t{positions[row]} + 1}}; });
}

// One that copies, as where upsampling is a broadcast.
bool follow_reshape(Stage& stage) {
  const Shape& from = stage.inputs[0].shape;
  const size_t axis = std::ranges::find_if(from, [](int64_t size) { return size > 1; }) - from.begin();
  return follow_resizing(stage, axis, [&](int64_t row) {
    const int64_t first = row / stage.growth * stage.stride;
    return Stage::Source{{first, first + stage.stride}, row % stage.growth};
  });
}

bool follow_operation(const Builder& builder, Stage& stage) {
  constexpr size_t kAll = SIZE_MAX;
  const ir::Node& node = *stage.node;
  if (follow_reduction(stage)) return true;
  const std::optional<size_t> outermost = outermost_axis(stage.result);
  if (!outermost || stage.result.shape[*outermost] > kMostRows) return false;
  const size_t axis = stage.axis = *outermost;
  const bool is_last_axis = axis + 1 == stage.result.rank();
  if (const auto* op = node.as<ir::Convolution>()) {
    stage.least_rows = axis == 2 ? divide_up(kLeastBandPixels, stage.result.shape[3]) : kLeastBandPixels;
    return follow_window(stage, op->window, op->transposed);
  }
  if (const auto* op = node.as<ir::Pool>()) {
    // The padding that such an average counts is the same at both ends.
    const bool counts_padding = op->counts_padding && window_along(op->window, axis).pad != 0;
    return op->kind != ir::Pool::Kind::PositionOfMaximum && !counts_padding && follow_window(stage, op->window, false);
  }
  if (node.as<ir::MatMul>() != nullptr) {
    stage.least_rows = kLeastBandPixels;
    return axis == 1 && follow_rows(stage, 1);
  }
  if (const auto* op = node.as<ir::Resample>())
    return op->axis == axis ? follow_resample(stage, *op) : follow_rows(stage, 1);
  if (const auto* op = node.as<ir::Int8Bilinear>()) return follow_bilinear(stage, *op);
  if (const auto* op = node.as<ir::Gather>()) return follow_gather(builder, stage, op->indexing);
  if (node.as<ir::Reshape>() != nullptr) return follow_reshape(stage);
  if (const auto* op = node.as<ir::Concat>()) return op->axis != axis && follow_rows(stage, kAll);
  if (const auto* op = node.as<ir::Pad>()) return op->before[axis] + op->after[axis] == 0 && follow_rows(stage, 1);
  if (const auto* op = node.as<ir::Softmax>()) return op->axis != axis && follow_rows(stage, 1);
  if (node.as<ir::QuantizedSum>() != nullptr) return follow_rows(stage, 1);
  if (node.as<ir::Fourier>() != nullptr) {
    if (axis + 2 >= stage.result.rank()) return false;
    stage.input_axes[0] = axis;
    return follow_rows(stage, 0);
  }
  if (is_one_of<ir::MaskedSoftmax, ir::Normalize>(node)) return !is_last_axis && follow_rows(stage, kAll);
  if (is_one_of<ir::Map, ir::QuantizedMap>(node)) return follow_rows(stage, kAll);
  return is_one_of<ir::Copy, ir::Quantize, ir::Dequantize, ir::Requantize, ir::Table, ir::Int16Activation>(node) &&
         follow_rows(stage, 1);
}

bool reads_forwards(const Stage& stage) {
  RowRange last;
  for (const Stage::Source& source : stage.sources) {
    if (source.rows.count() <= 0 || source.rows.first < last.first || source.rows.end < last.end) return false;
    last = source.rows;
  }
  for (size_t i = 0; i < stage.inputs.size(); ++i) {
    const Operand& input = stage.inputs[i];
    if (!stage.input_axes[i]) continue;
    if (last.end > input.shape[*stage.input_axes[i]] || std::ranges::min(input.strides) < 0) return false;
  }
  return std::ranges::any_of(stage.input_axes, [](const auto& axis) { return axis.has_value(); });
}

// Where the input's rows lie within those of the stage that makes its buffer.
std::optional<Stage::Link> link_to(const Stage& producer, size_t distance, const Operand& input, size_t axis) {
  const int64_t size = size_of(input.dtype);
  if (producer.reduces || input.strides[axis] * size != producer.row_bytes()) return std::nullopt;
  const Stage::Link link{distance, input.offset / producer.row_bytes()};
  int64_t end = input.offset % producer.row_bytes() + size;
  for (size_t other = 0; other < input.rank(); ++other) {
    if (other != axis) end += (input.shape[other] - 1) * input.strides[other] * size;
  }
  return end <= producer.row_bytes() ? std::optional(link) : std::nullopt;
}

Operand emit_running_pool(Builder& builder, const Stage& stage, RowRange band, const Operand& input,
                          const Operand& totals) {
  const AxisSet pooled = pooled_axes(stage).value();
  DimOrder order = stage.result.order();
  std::ranges::stable_partition(order, [&](size_t axis) { return pooled[axis]; });
  std::ranges::stable_sort(order.begin(), order.begin() + std::ranges::count(pooled, true), std::greater<>(),
                           [&](size_t axis) { return input.strides[axis]; });
  const int64_t channels = stage.result.elements();
  const int64_t terms = stage.inputs[0].elements() / channels;
  device::RunningPoolParams params{.pixels = narrow(input.elements() / channels),
                                   .channels = narrow(channels),
                                   .is_first = band.first == 0 ? 1 : 0,
                                   .is_last = band.end == stage.rows() ? 1 : 0};
  if (const auto* sum = stage.node->as<ir::QuantizedSum>()) {
    params.change = {static_cast<int32_t>(-terms * sum->input_zero_point), device_scale(sum->scale),
                     device_range(sum->range)};
  } else {
    const ir::Pool& pool = *stage.node->as<ir::Pool>();
    params.is_maximum = pool.kind == ir::Pool::Kind::Maximum ? 1 : 0;
    params.divisor = params.is_maximum != 0 ? 1 : narrow(terms);
    params.change.range = device_range(pool.quantized.value());
  }
  Operand output = builder.temporary({stage.result.dtype, stage.result.shape, order});
  StepDraft step(params);
  step.write(params.output, output);
  step.write(params.totals, totals);
  step.read(params.input, dense(builder, input, order), {.overread = 7});
  builder.emit(running_pool_kernel(input.dtype), step);
  return output;
}

}  // namespace

std::vector<int64_t> Stage::form_of(RowRange band) const {
  const int64_t first = rows_read(band).first;
  std::vector<int64_t> form;
  for (const Source& source : std::span(sources).subspan(band.first, band.count())) {
    form.insert(form.end(), {source.rows.first - first, source.rows.end - first, source.phase});
  }
  return form;
}

Operand Stage::input_band(size_t input, RowRange band) const {
  const RowRange read = rows_read(band);
  return sliced(inputs[input], input_axes[input].value(), read.first, read.count());
}

Operand Stage::result_band(RowRange band) const {
  return reduces ? result : sliced(result, axis, band.first, band.count());
}

std::optional<Stage> stage_of(const Builder& builder, const EmittedLayer& layer) {
  if (layer.result.offset != 0 || layer.result.elements() == 0 || !layer.result.is_dense(layer.result.order())) {
    return std::nullopt;
  }
  Stage stage{layer, layer.result.bytes()};
  stage.input_axes.resize(layer.inputs.size());
  stage.links.resize(layer.inputs.size());
  if (!follow_operation(builder, stage) || !reads_forwards(stage)) return std::nullopt;
  int64_t row_bytes = stage.row_bytes();
  for (size_t i = 0; i < stage.inputs.size(); ++i) {
    if (stage.input_axes[i]) row_bytes = std::max(row_bytes, stage.input_band(i, {0, 1}).bytes());
  }
  stage.least_rows = std::max(stage.least_rows, divide_up(kLeastBandBytes, row_bytes));
  return stage;
}

// The latest producer sets a stage's pace. One of another pace gets no link, and so can be in no cascade with it.
void link_stages(std::span<Stage> stages) {
  std::map<BufferId, size_t> producers;
  for (size_t index = 0; index < stages.size(); ++index) {
    Stage& stage = stages[index];
    size_t nearest = SIZE_MAX;
    for (size_t i = 0; i < stage.inputs.size(); ++i) {
      const auto producer = producers.find(stage.inputs[i].buffer);
      if (producer == producers.end() || !stage.input_axes[i]) continue;
      stage.links[i] =
          link_to(stages[producer->second], index - producer->second, stage.inputs[i], *stage.input_axes[i]);
      if (stage.links[i]) nearest = std::min(nearest, stage.links[i]->distance);
    }
    int64_t input_time = nearest == SIZE_MAX ? kFirstRowTime : stages[index - nearest].row_time;
    if (input_time * stage.stride % stage.growth != 0 || input_time > INT32_MAX) input_time = stage.growth;
    stage.row_time = input_time * stage.stride / stage.growth;
    for (std::optional<Stage::Link>& link : stage.links) {
      if (link && stages[index - link->distance].row_time != input_time) link.reset();
    }
    producers[stage.result.buffer] = index;
  }
}

int64_t totals_bytes(const Stage& stage) {
  return stage.reduces ? int64_t{sizeof(int32_t)} * round_up(stage.result.elements(), 8) : 0;
}

Kernel running_pool_kernel(DType dtype) {
  constexpr auto kHeader = "kernels/scalar/running_pool.h";
  return dtype == DType::Int8 ? PTEKIT_KERNEL(kHeader, types_of<int8_t>(), scalar::running_pool<int8_t>)
                              : PTEKIT_KERNEL(kHeader, types_of<int16_t>(), scalar::running_pool<int16_t>);
}

Operand emit_band(Builder& builder, const Stage& stage, RowRange band, Operands inputs, const Operand& totals) {
  if (stage.reduces) return emit_running_pool(builder, stage, band, inputs[0], totals);
  const RowRange read = stage.rows_read(band);
  const std::span sources = std::span(stage.sources).subspan(band.first, band.count());
  const auto narrow_window = [&](ir::Window& window) {
    ir::WindowAxis& axis = window_along(window, stage.axis);
    axis.input = narrow(read.count());
    axis.output = narrow(band.count());
    axis.pad = narrow(sources.front().phase);
  };
  // Each source's place within the band, in steps of 2^-bits.
  const auto places = [&](int bits) {
    std::vector<int32_t> all;
    for (const Stage::Source& source : sources)
      all.push_back(narrow(((source.rows.first - read.first) << bits) + source.phase));
    return all;
  };

  ir::Operation operation = stage.node->operation;
  if (auto* convolution = std::get_if<ir::Convolution>(&operation)) narrow_window(convolution->window);
  if (auto* pool = std::get_if<ir::Pool>(&operation)) narrow_window(pool->window);
  if (auto* reshape = std::get_if<ir::Reshape>(&operation)) reshape->shape[stage.axis] = band.count();
  if (auto* bilinear = std::get_if<ir::Int8Bilinear>(&operation)) {
    (stage.axis == 2 ? bilinear->rows : bilinear->columns) = places(ir::Int8Bilinear::kFractionBits);
  }
  if (auto* resample = std::get_if<ir::Resample>(&operation); resample != nullptr && resample->axis == stage.axis) {
    resample->spans = {resample->spans.begin() + band.first, resample->spans.begin() + band.end};
    for (ir::Resample::Span& span : resample->spans) span.first -= read.first;
  }
  if (auto* gather = std::get_if<ir::Gather>(&operation); gather != nullptr && gather->indexing.axes[0] == stage.axis) {
    const std::vector<int32_t> positions = places(0);
    const ByteSpan bytes = bytes_of(positions);
    inputs[1] = builder.constant(contiguous_type(DType::Int32, {band.count()}), {bytes.begin(), bytes.end()});
  }
  return emit_pure_operation(builder, operation, inputs);
}

}  // namespace ptekit
