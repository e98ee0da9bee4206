#include "compile/random_network.h"

#include <cmath>

#include "ir/build.h"
#include "support/graphs.h"
#include "support/random.h"

namespace ptekit::testing {
namespace {

using ir::Function;

// Every value is a quantised image of one type. A signal lies along its rows or along its columns.
class NetworkMaker {
 public:
  NetworkMaker(ir::Graph& graph, uint64_t seed) : graph_(graph), random_(seed) {}

  void make() {
    Shape shape = {1, random_.between(1, 4), random_.between(9, 26), random_.between(3, 9)};
    if (random_.one_in(4)) shape = {1, shape[1], random_.between(40, 150), 1};
    if (shape[3] == 1 && random_.one_in(2)) std::swap(shape[2], shape[3]);
    graph_.set_origin("input", -1);
    ir::Value x = add_input(graph_, dtype_, shape, random_.one_in(4) ? contiguous_order(4) : channels_last_order());
    std::vector<ir::Value> outputs;
    x = convolution(x, channels(), false);
    for (int64_t left = random_.between(2, 7); left > 0; --left) {
      x = random_.one_in(3) ? fork(x) : layer(x);
      if (random_.one_in(20)) outputs.push_back(x);
    }
    outputs.push_back(random_.one_in(2) ? global_pool(x) : convolution(x, random_.between(1, 2), false));
    begin("outputs");
    for (const ir::Value& value : outputs)
      graph_.outputs.push_back({{value.dtype, value.shape, channels_last_order()}});
    graph_.add_node(ir::Yield{}, outputs);
  }

 private:
  void begin(const char* kind) { graph_.set_origin(kind, instruction_++); }
  bool is_int8() const { return dtype_ == DType::Int8; }
  int64_t channels() { return random_.pick({random_.between(3, 20), 4 * random_.between(1, 6), int64_t{16}}); }
  int32_t zero_point() { return is_int8() ? random_.pick({-128, -3, 5}) : 0; }
  static size_t long_axis(const ir::Value& x) { return x.shape[2] > 1 ? 2 : 3; }

  ir::OutputRange range() {
    const auto [lowest, highest] = limits_of_quantized(dtype_);
    return {is_int8() ? -3 : 0, random_.one_in(5) ? lowest / 2 : lowest, highest};
  }

  ir::Value random_constant(DType dtype, const Shape& shape) {
    const TensorType type = contiguous_type(DType::Int8, shape);
    return converted(constant(graph_, type, random_.bytes(type).data), dtype);
  }

  ir::WindowAxis window_axis(int64_t size, bool keeps_size) {
    const int64_t kernel = size < 5 ? 1 : keeps_size ? random_.pick({1, 3, 3, 5}) : random_.between(1, 4);
    const int64_t dilation = size > 12 && random_.one_in(6) ? 2 : 1;
    const int64_t same = (kernel - 1) * dilation / 2;
    if (keeps_size) return ir::sliding_axis({size, kernel, 1, dilation, same, same});
    const int64_t stride = size > 8 ? random_.pick({1, 1, 1, 2, 2, 3}) : 1;
    return ir::sliding_axis({size, kernel, stride, dilation, random_.between(0, same), random_.between(0, same)});
  }

  ir::Value filtered(const ir::Value& x, ir::Convolution op, int64_t outputs) {
    const Shape filters = {outputs, x.shape[1] / op.groups, op.window.rows.kernel, op.window.columns.kernel};
    if (is_float(x.dtype)) return graph_.add(op, {x, random_constant(x.dtype, filters)});
    const double scale = 0.01 / std::sqrt(static_cast<double>(element_count(filters)) / static_cast<double>(outputs));
    op.quantized = {zero_point(), 0, std::vector(outputs, ir::rescale_of(scale)), range(),
                    is_int8() ? ir::Rounding::Twice : ir::Rounding::Once};
    return graph_.add(op, {x, random_constant(DType::Int8, filters),
                           random_constant(is_int8() ? DType::Int32 : DType::Int64, {outputs})});
  }

  // Depthwise, for no count of outputs.
  ir::Value convolution(const ir::Value& x, int64_t outputs, bool keeps_size) {
    begin(is_float(x.dtype) ? "float convolution" : outputs == 0 ? "depthwise" : "convolution");
    const ir::Window window{window_axis(x.shape[2], keeps_size), window_axis(x.shape[3], keeps_size)};
    const int64_t groups = outputs == 0                                                   ? x.shape[1]
                           : x.shape[1] % 2 == 0 && outputs % 2 == 0 && random_.one_in(6) ? 2
                                                                                          : 1;
    return filtered(x, {window, groups}, outputs == 0 ? groups : outputs);
  }

  ir::Value transposed_convolution(const ir::Value& x) {
    begin("transposed convolution");
    const auto axis = [&](size_t index) {
      const int64_t kernel = index == long_axis(x) ? random_.between(1, 4) : 1;
      return ir::transposed_axis({x.shape[index], kernel, index == long_axis(x) ? 2 : 1, 1, kernel / 3, kernel / 3}, 0);
    };
    return filtered(x, {{axis(2), axis(3)}, 1, true}, random_.between(2, 8));
  }

  ir::Value pool(const ir::Value& x) {
    begin("pool");
    const auto axis = [&](int64_t size) {
      const int64_t kernel = size < 6 ? 1 : random_.between(2, 3);
      const int64_t pad = random_.between(0, kernel / 2);
      return ir::sliding_axis({size, kernel, random_.between(1, kernel), 1, pad, pad, random_.one_in(3)});
    };
    const auto kind = random_.pick({ir::Pool::Kind::Average, ir::Pool::Kind::Maximum});
    return graph_.add(ir::Pool{.window = {axis(x.shape[2]), axis(x.shape[3])}, .kind = kind, .quantized = range()},
                      {x});
  }

  ir::Value global_pool(const ir::Value& x) {
    if (random_.one_in(3)) {
      begin("sum");
      const double terms = static_cast<double>(x.shape[2] * x.shape[3]);
      return graph_.add(
          ir::QuantizedSum{{false, false, true, true}, zero_point(), ir::rescale_of(0.9 / terms), range()}, {x});
    }
    begin("global pool");
    const ir::Window window{ir::sliding_axis({x.shape[2], x.shape[2]}), ir::sliding_axis({x.shape[3], x.shape[3]})};
    const auto kind = random_.pick({ir::Pool::Kind::Average, ir::Pool::Kind::Maximum});
    return graph_.add(ir::Pool{.window = window, .kind = kind, .quantized = range()}, {x});
  }

  ir::Value pair(const ir::Value& first, const ir::Value& second) {
    begin("pair");
    const Function function = random_.pick({Function::Add, Function::Add, Function::Multiply, Function::Maximum});
    const double steps =
        function == Function::Multiply ? (is_int8() ? 64 : 16384) : 1 << ir::QuantizedMap::fraction_bits(dtype_);
    return graph_.add(ir::QuantizedMap{function,
                                       {zero_point(), ir::rescale_of(0.5)},
                                       {zero_point(), ir::rescale_of(0.3)},
                                       ir::rescale_of(0.9 / steps),
                                       1,
                                       range()},
                      {first, second});
  }

  ir::Value table(const ir::Value& x) {
    begin("table");
    return graph_.add(ir::Table{}, {x, random_constant(dtype_, {is_int8() ? 256 : 513})});
  }

  // The place in the input, in 1024ths, of each row of twice as many.
  std::vector<int32_t> doubled_places(int64_t size) {
    const bool aligns_corners = random_.one_in(3);
    std::vector<int32_t> places;
    for (int64_t at = 0; at < 2 * size; ++at) {
      const int64_t place = aligns_corners ? 1024 * at * (size - 1) / (2 * size - 1) : 512 * at - 256;
      places.push_back(static_cast<int32_t>(std::clamp<int64_t>(place, 0, 1024 * (size - 1))));
    }
    return places;
  }

  ir::Value upsampled(const ir::Value& x) {
    const size_t axis = long_axis(x);
    std::vector<int32_t> places = doubled_places(x.shape[axis]);
    switch (random_.between(0, is_int8() ? 3 : 2)) {
      case 0:
        begin("nearest");
        for (size_t at = 0; at < places.size(); ++at) places[at] = static_cast<int32_t>(at / 2);
        return taken_at(x, axis, places);
      case 1: {
        begin("broadcast");
        const ir::Value rows = unsqueezed(permuted(x, {0, 2, 3, 1}), 2);
        const ir::Value twice = broadcast_to(rows, {1, x.shape[2], 2, x.shape[3], x.shape[1]});
        return permuted(reshaped(twice, {1, 2 * x.shape[2], x.shape[3], x.shape[1]}), {0, 3, 1, 2});
      }
      case 2:
        return in_float(x, [&](const ir::Value& floats) {
          begin("resample");
          std::vector<ir::Resample::Span> spans;
          for (const int32_t place : places) {
            const float part = static_cast<float>(place % 1024) / 1024;
            spans.push_back({place / 1024, part == 0 ? std::vector{1.0F} : std::vector{1 - part, part}});
          }
          return graph_.add(ir::Resample{axis, spans}, {floats});
        });
      default:
        begin("bilinear");
        return graph_.add(ir::Int8Bilinear{doubled_places(x.shape[2]), doubled_places(x.shape[3])}, {x});
    }
  }

  template <class Work>
  ir::Value in_float(const ir::Value& x, Work work, float gain = 1) {
    begin("dequantize");
    const ir::Value result = work(graph_.add(ir::Dequantize{0.03F, zero_point()}, {x}));
    begin("quantize");
    return graph_.add(ir::Quantize{dtype_, 0.04F * gain, range()}, {result});
  }

  ir::Value same_size_layer(const ir::Value& x) {
    switch (random_.between(0, 6)) {
      case 0:
        return table(x);
      case 1:
        return pair(x, random_constant(dtype_, random_.one_in(2) ? Shape{x.shape[1], 1, 1} : x.shape));
      case 2:
        return in_float(
            x,
            [&](const ir::Value& floats) { return convolution(floats, random_.pick({int64_t{0}, x.shape[1]}), true); },
            400);
      case 3:
      case 4:
        return convolution(x, 0, true);
      default:
        return convolution(convolution(x, 2 * channels(), true), x.shape[1], true);
    }
  }

  ir::Value layer(const ir::Value& x) {
    const size_t axis = long_axis(x);
    const bool may_grow = x.elements() < 2500;
    switch (random_.between(0, 8)) {
      case 0:
        return pool(x);
      case 1:
      case 2:
        return may_grow ? upsampled(x) : pool(x);
      case 3:
        return may_grow ? transposed_convolution(x) : convolution(x, 0, false);
      case 4:
        return x.shape[axis] < 8
                   ? x
                   : sliced(sliced(x, axis, 2, x.shape[axis] - 3), 1, x.shape[1] / 3, x.shape[1] - x.shape[1] / 3);
      case 5:
        return same_size_layer(x);
      default:
        return convolution(x, random_.one_in(3) ? 0 : channels(), false);
    }
  }

  // The branches' first layers all come before their second ones, which is no good order.
  ir::Value fork(const ir::Value& x) {
    if (random_.one_in(2)) return pair(random_.one_in(2) ? x : same_size_layer(x), same_size_layer(same_size_layer(x)));
    std::vector<ir::Value> branches(random_.between(2, 5));
    for (ir::Value& branch : branches) branch = random_.one_in(4) ? x : convolution(x, channels(), true);
    for (ir::Value& branch : branches)
      branch = random_.one_in(4) ? branch : convolution(branch, random_.between(1, 6), true);
    begin("concat");
    return graph_.add(ir::Concat{1}, branches);
  }

  ir::Graph& graph_;
  Random random_;
  DType dtype_ = random_.one_in(5) ? DType::Int16 : DType::Int8;
  int32_t instruction_ = 0;
};

}  // namespace

std::unique_ptr<ir::Graph> random_network(uint64_t seed) {
  auto graph = std::make_unique<ir::Graph>("forward");
  NetworkMaker(*graph, seed).make();
  return graph;
}

}  // namespace ptekit::testing
