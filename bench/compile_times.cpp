// Times the compiler alone, from a Program to its image, on programs of growing length. The time for each operator
// should stay about the same. It also times the planning of a deep network's memory. Each time is the least of several
// runs, in processor time.
#include <algorithm>
#include <cstdio>
#include <ctime>

#include "base/error.h"
#include "compile/compile.h"
#include "ir/build.h"
#include "support/program_builder.h"
#include "target/target.h"

namespace ptekit {
namespace {

using testing::TensorRef;
using Numbers = std::vector<int64_t>;

// Residual blocks of an int8 layer, a float activation and state, which give every pass some work.
Program residual_chain(size_t operators) {
  const TensorType integers = contiguous_type(DType::Int8, {4, 16});
  const TensorType floats = contiguous_type(DType::Float32, {4, 16});
  testing::ProgramBuilder builder;
  const auto convert = [&](const char* op, TensorRef x, const TensorType& type) {
    return builder.call(op, {x, 0.5, int64_t{3}, int64_t{-128}, int64_t{127}, int64_t{1}}, type);
  };
  const TensorRef peak = builder.state(integers, Bytes(integers.bytes()));
  TensorRef x = builder.input(floats);
  for (uint8_t block = 0; builder.method().instructions.size() < operators; ++block) {
    const TensorRef weights = builder.constant({contiguous_type(DType::Int8, {16, 16}), Bytes(256, block)});
    TensorRef y = convert("cortex_m::quantize_per_tensor.out", x, integers);
    y = builder.call("cortex_m::quantized_linear.out",
                     {y, weights, None{}, None{}, int64_t{-3}, int64_t{0}, int64_t{3}, Numbers{1 << 30}, Numbers{-8},
                      int64_t{127}, int64_t{-128}},
                     integers);
    y = builder.call("aten::flip.out", {convert("cortex_m::dequantize_per_tensor.out", y, floats), Numbers{0}}, floats);
    y = convert("cortex_m::quantize_per_tensor.out", y, integers);
    builder.call_with_values("cortex_m::maximum.out", {peak.id, y.id, peak.id, peak.id});
    y = builder.call("aten::tanh.out", {convert("cortex_m::dequantize_per_tensor.out", peak, floats)}, floats);
    x = builder.call("aten::add.out", {x, y, int64_t{1}}, floats);
  }
  builder.output(x);
  return builder.program();
}

// Inverted residual blocks of four layers on a 32x32 image, each of which could be in a cascade.
void add_deep_network(ir::Graph& graph, int32_t layers) {
  const TensorType image{DType::Int8, {1, 8, 32, 32}, channels_last_order()};
  graph.inputs = graph.outputs = {{image}};
  int32_t count = 0;
  const auto layer = [&](const ir::Value& x, int64_t channels, int64_t kernel) {
    graph.set_origin("convolution", count++);
    const TensorType filters = contiguous_type(DType::Int8, {channels, kernel > 1 ? 1 : x.shape[1], kernel, kernel});
    Bytes weights(filters.bytes());
    for (size_t i = 0; i < weights.size(); ++i) weights[i] = i * 37 + count;
    const ir::WindowAxis axis = ir::sliding_axis({32, kernel, 1, 1, kernel / 2, kernel / 2});
    const ir::QuantizedProduct product{0, 0, std::vector<ir::Rescale>(channels, {1 << 30, -7})};
    return graph.add(ir::Convolution{{axis, axis}, kernel > 1 ? channels : 1, false, product},
                     {x, constant(graph, filters, weights)});
  };
  ir::Value x = graph.add(ir::Input{0, image.dtype, image.shape});
  while (count < layers) {
    const int64_t wide = 24 + 8 * (count / 4 % 5);
    const ir::Value branch = layer(layer(layer(x, wide, 1), wide, 3), 8, 1);
    graph.set_origin("add", count++);
    x = graph.add(
        ir::QuantizedMap{
            ir::Function::Add, {0, {1 << 30, 0}}, {0, {(1 << 30) + 1'000'000 * count, -1}}, {1 << 30, -19}},
        {x, branch});
  }
  graph.add_node(ir::Yield{}, {x});
}

double milliseconds_of(const std::function<void()>& work) {
  double least = 1e9;
  for (int run = 0; run < 3; ++run) {
    const std::clock_t start = std::clock();
    work();
    least = std::min(least, 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return least;
}

}  // namespace
}  // namespace ptekit

int main() try {
  using namespace ptekit;
  for (const size_t operators : {1'000, 10'000, 100'000}) {
    const Program program = residual_chain(operators);
    const double time = milliseconds_of([&] { compile(program, {.features = parse_target("cortex-m55").features()}); });
    fmt::print("compile, {:>6} operators: {:8.1f} ms, {:5.1f} us each\n", operators, time,
               1e3 * time / static_cast<double>(operators));
  }
  const std::pair<const char*, Tuning> tunings[] = {
      {"by default", {}}, {"for a budget", {.max_ram = 24 << 10}}, {"for RAM", {Goal::Ram}}};
  for (const auto& [name, tuning] : tunings) {
    for (const char* core : {"cortex-m4", "cortex-m55"}) {
      uint64_t arena = 0;
      const double time = milliseconds_of([&, &tuning = tuning] {
        ir::Graph graph("forward");
        add_deep_network(graph, 1000);
        arena = compile(graph, {parse_target(core).features(), tuning}).arena_bytes();
      });
      fmt::print("plan 1,000 layers {} on {}: {:.0f} ms, for an arena of {} bytes\n", name, core, time, arena);
    }
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
