// Training and pruning leave filters whose output is the same for all inputs, and channels that no later weight reads.
// Both are removed from an int8 convolution whose result reaches only other such convolutions, directly or through
// depthwise ones and poolings. What a constant channel added to their sums goes into their biases.
#include <algorithm>
#include <ranges>

#include "ir/build.h"
#include "ir/fixed_point.h"
#include "ir/interval.h"
#include "passes/passes.h"

namespace ptekit {
namespace {

// Kernels are quickest on whole words of channels.
constexpr int64_t kChannelsInWord = 4;

// In PyTorch's order.
template <class T>
std::optional<std::vector<T>> stored_elements(const ir::Value& value) {
  const auto* stored = source_of(value).from<ir::Constant>();
  const auto place = stored == nullptr ? std::nullopt : placement_of(value, stored->strides);
  if (!place || size_of(value.dtype) != sizeof(T)) return std::nullopt;
  std::vector<T> elements(value.elements());
  Shape position(value.rank());
  int64_t at = place->offset;
  for (T& element : elements) {
    std::memcpy(&element, &stored->data[stored->offset + at * sizeof(T)], sizeof(T));
    for (size_t axis = value.rank(); axis-- > 0; position[axis] = 0) {
      at += place->strides[axis];
      if (++position[axis] < value.shape[axis]) break;
      at -= place->strides[axis] * value.shape[axis];
    }
  }
  return elements;
}

using ir::Interval;
using Channels = std::vector<Interval>;

struct Filters {
  ir::Convolution op;
  Shape shape;
  std::vector<int8_t> weights;
  std::vector<int32_t> biases;

  int64_t taps() const { return shape[2] * shape[3]; }
  std::span<const int8_t> of(int64_t output, int64_t input) const {
    return std::span(weights).subspan((output * shape[1] + input) * taps(), taps());
  }
};

std::optional<Filters> filters_of(const ir::Node& node) {
  const auto* op = node.as<ir::Convolution>();
  if (op == nullptr || !op->quantized || op->transposed || node.inputs[0].dtype != DType::Int8) return std::nullopt;
  const Shape& shape = node.inputs[1].shape;
  if (op->groups != 1 && (shape[1] != 1 || shape[0] != op->groups)) return std::nullopt;
  auto weights = stored_elements<int8_t>(node.inputs[1]);
  auto biases = node.inputs.size() > 2 ? stored_elements<int32_t>(node.inputs[2]) : std::vector<int32_t>(shape[0]);
  if (!weights || !biases) return std::nullopt;
  Filters filters{*op, shape, std::move(*weights), std::move(*biases)};
  filters.op.quantized->scales.resize(shape[0], op->quantized->scales.front());
  return filters;
}

// Less the zero point, which is what padding reads as.
Interval as_read_by(const ir::Convolution& op, Interval values) {
  const auto pads = [](const ir::WindowAxis& axis) {
    const int64_t last = int64_t{axis.output - 1} * axis.stride + int64_t{axis.kernel - 1} * axis.dilation - axis.pad;
    return axis.pad > 0 || last >= axis.input;
  };
  values = {values.low - op.quantized->input_zero_point, values.high - op.quantized->input_zero_point};
  if (!pads(op.window.rows) && !pads(op.window.columns)) return values;
  return {std::min<int64_t>(values.low, 0), std::max<int64_t>(values.high, 0)};
}

Channels outputs_of(const Filters& filters, const Channels& inputs) {
  const ir::QuantizedProduct& product = *filters.op.quantized;
  Channels read;
  for (const Interval values : inputs) read.push_back(as_read_by(filters.op, values));
  Channels outputs(filters.shape[0], Interval::of_bits(8));
  for (int64_t output = 0; output < filters.shape[0]; ++output) {
    Interval sum{filters.biases[output], filters.biases[output]};
    for (int64_t input = 0; input < filters.shape[1]; ++input) {
      sum = sum.plus_products(filters.of(output, input), read[filters.op.groups == 1 ? input : output]);
    }
    // Only then is a larger sum never a smaller output.
    const ir::Rescale scale = product.scales[output];
    if (scale.multiplier < 0 || std::max(-sum.low, sum.high) > INT32_MAX >> std::max(scale.shift + 1, 1)) continue;
    outputs[output] = {requantize(sum.low, scale, product.range), requantize(sum.high, scale, product.range)};
  }
  return outputs;
}

// A node that a layer's channels reach.
struct Reader {
  ir::Node* node = nullptr;
  std::optional<size_t> after;  // the reader whose result it takes, if not the layer's
  std::optional<Filters> filters;
  Channels inputs;

  bool is_last() const { return filters && filters->op.groups == 1; }
};

class PrunedLayer {
 public:
  PrunedLayer(ir::Node& node, Filters filters) : node_(node), filters_(std::move(filters)) {}

  // Returns whether it changed the graph.
  bool prune() {
    const ir::Value result = node_.result();
    if (!follow(result, result, std::nullopt, outputs_of(filters_, Channels(filters_.shape[1], Interval::of_bits(8)))))
      return false;
    const int64_t channels = result.shape[1];
    std::vector<bool> keeps(channels);
    for (int64_t channel = 0; channel < channels; ++channel) keeps[channel] = is_needed(channel);
    int64_t missing = std::max(round_up<int64_t>(std::ranges::count(keeps, true), kChannelsInWord), kChannelsInWord) -
                      std::ranges::count(keeps, true);
    for (int64_t channel = 0; channel < channels; ++channel) {
      if (keeps[channel] || missing-- > 0) kept_.push_back(channel);
    }
    if (std::ssize(kept_) == channels || !std::ranges::all_of(readers_, [&](Reader& reader) { return fold(reader); })) {
      return false;
    }
    rebuild();
    return true;
  }

 private:
  static bool shows_as_it_is(const ir::Value& view, const ir::Value& source) {
    Strides strides = contiguous_type(source.dtype, source.shape).strides();
    const std::optional<ir::Placement> place = placement_of(view, strides);
    for (size_t axis = 0; axis < strides.size(); ++axis) strides[axis] *= source.shape[axis] == 1 ? 0 : 1;
    return view.shape == source.shape && place && place->offset == 0 && place->strides == strides;
  }

  bool follow(const ir::Value& value, const ir::Value& source, std::optional<size_t> after, const Channels& channels) {
    constexpr size_t kMostNodes = 256;
    return std::ranges::all_of(value.users(), [&](ir::Node* user) {
      passed_.push_back(user);
      if (passed_.size() > kMostNodes || user->inputs[0] != value) return false;
      if (user->as<ir::View>() != nullptr || user->as<ir::Reshape>() != nullptr) {
        return follow(user->result(), source, after, channels);
      }
      const auto* pool = user->as<ir::Pool>();
      const bool keeps_values = pool != nullptr && pool->quantized && !pool->counts_padding && pool->divisor == 0 &&
                                pool->kind != ir::Pool::Kind::PositionOfMaximum;
      std::optional<Filters> filters = filters_of(*user);
      if (!(keeps_values || filters) || !shows_as_it_is(value, source)) return false;
      readers_.push_back({user, after, std::move(filters), channels});
      if (readers_.back().is_last()) return true;
      Channels outputs = keeps_values ? channels : outputs_of(*readers_.back().filters, channels);
      for (Interval& values : outputs | std::views::take(keeps_values ? outputs.size() : 0)) {
        for (int64_t* end : {&values.low, &values.high}) {
          *end = std::clamp<int64_t>(*end, pool->quantized->min, pool->quantized->max);
        }
      }
      return follow(user->result(), user->result(), readers_.size() - 1, outputs);
    });
  }

  bool is_needed(int64_t channel) const {
    return std::ranges::any_of(readers_, [&](const Reader& reader) {
      if (!reader.is_last()) return false;
      const auto [low, high] = as_read_by(reader.filters->op, reader.inputs[channel]);
      for (int64_t output = 0; output < reader.filters->shape[0] && low != high; ++output) {
        if (std::ranges::count(reader.filters->of(output, channel), 0) != reader.filters->taps()) return true;
      }
      return false;
    });
  }

  // Leaves a last reader with the kept inputs alone. False if a bias overflows.
  bool fold(Reader& reader) const {
    if (!reader.is_last()) return true;
    Filters& filters = *reader.filters;
    std::vector<int8_t> weights;
    for (int64_t output = 0; output < filters.shape[0]; ++output) {
      int64_t bias = filters.biases[output];
      for (int64_t input = 0; input < filters.shape[1]; ++input) {
        const bool is_kept = std::ranges::binary_search(kept_, input);
        const int64_t value = as_read_by(filters.op, reader.inputs[input]).low;
        for (const int8_t weight : filters.of(output, input)) {
          if (is_kept) weights.push_back(weight);
          bias += is_kept ? 0 : weight * value;
        }
      }
      if (!std::in_range<int32_t>(bias)) return false;
      filters.biases[output] = static_cast<int32_t>(bias);
    }
    filters.weights = std::move(weights);
    filters.shape[1] = std::ssize(kept_);
    return true;
  }

  Filters with_kept_outputs(const Filters& all) const {
    Filters some{all.op, all.shape};
    some.shape[0] = std::ssize(kept_);
    if (all.op.groups != 1) some.op.groups = some.shape[0];
    some.op.quantized->scales.clear();
    const int64_t depth = all.shape[1] * all.taps();
    for (const int64_t channel : kept_) {
      some.weights.insert(some.weights.end(), &all.weights[channel * depth], &all.weights[channel * depth] + depth);
      some.biases.push_back(all.biases[channel]);
      some.op.quantized->scales.push_back(all.op.quantized->scales[channel]);
    }
    return some;
  }

  static ir::Value convolved(const ir::Value& image, const Filters& filters) {
    const auto stored = [&](DType dtype, const Shape& shape, ByteSpan bytes) {
      return constant(image.graph(), contiguous_type(dtype, shape), {bytes.begin(), bytes.end()});
    };
    return image.graph().add(filters.op, {image, stored(DType::Int8, filters.shape, bytes_of(filters.weights)),
                                          stored(DType::Int32, {filters.shape[0]}, bytes_of(filters.biases))});
  }

  void rebuild() {
    ir::Graph& graph = *node_.graph;
    graph.build_before(node_);
    const ir::Value first = convolved(node_.inputs[0], with_kept_outputs(filters_));
    std::vector<ir::Value> results;
    for (const Reader& reader : readers_) {
      const ir::Value input = reader.after ? results[*reader.after] : first;
      graph.build_before(*reader.node);
      results.push_back(!reader.filters    ? graph.add(reader.node->operation, {input})
                        : reader.is_last() ? convolved(input, *reader.filters)
                                           : convolved(input, with_kept_outputs(*reader.filters)));
      if (reader.is_last()) graph.replace_uses(reader.node->result(), results.back());
    }
    for (ir::Node* node : passed_ | std::views::reverse) graph.erase(*node);
    graph.erase(node_);
  }

  ir::Node& node_;
  Filters filters_;
  std::vector<Reader> readers_;
  std::vector<ir::Node*> passed_;  // each after the node whose result it takes
  std::vector<int64_t> kept_;
};

}  // namespace

void remove_dead_channels(ir::Graph& graph) {
  // Fewer filters may leave more inputs unread, and fewer inputs more filters constant.
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    const std::vector<ir::Node*> nodes = nodes_of(graph.body());
    for (ir::Node* node : nodes | std::views::reverse) {
      std::optional<Filters> filters = filters_of(*node);
      if (filters && filters->op.groups == 1) has_changed |= PrunedLayer(*node, std::move(*filters)).prune();
    }
    if (has_changed) remove_dead_nodes(graph);
  }
}

}  // namespace ptekit
