#include "npu/weight_order.h"

#include <algorithm>

#include "npu/faults.h"

namespace ptekit::npu {
namespace {

struct Tap {
  int y;
  int x;
};

// A piece of the kernel that spans at most 8x8 inputs.
struct Subkernel {
  Tap first;
  int height;
  int width;
};

std::vector<Subkernel> split_kernel(const Kernel& kernel) {
  const int height = 8 / kernel.y.dilation;
  const int width = 8 / kernel.x.dilation;
  std::vector<Subkernel> pieces;
  for (int y = 0; y < kernel.y.taps; y += height) {
    for (int x = 0; x < kernel.x.taps; x += width) {
      pieces.push_back({{y, x}, std::min(height, kernel.y.taps - y), std::min(width, kernel.x.taps - x)});
    }
  }
  return pieces;
}

// The U85 takes the taps that share a phase of the stride together, and snakes through their rows.
std::vector<Tap> snake_through(const Subkernel& piece, int stride_y, int stride_x) {
  std::vector<Tap> taps;
  for (int phase_y = 0; phase_y < stride_y; ++phase_y) {
    for (int phase_x = 0; phase_x < stride_x; ++phase_x) {
      bool backwards = false;
      for (int y = phase_y; y < piece.height; y += stride_y, backwards = !backwards) {
        const auto row = std::ssize(taps);
        for (int x = phase_x; x < piece.width; x += stride_x) taps.push_back({piece.first.y + y, piece.first.x + x});
        if (backwards) std::reverse(taps.begin() + row, taps.end());
      }
    }
  }
  return taps;
}

struct U85Blocks {
  int input_block;
  int input_micro_block;
  int tap_group;  // the taps of a subkernel are padded to a multiple of this
};

U85Blocks u85_blocks(const WeightLayout& layout) {
  if (layout.traversal == Traversal::Depthwise) return {1, 1, 10};
  if (layout.traversal == Traversal::KernelFirst) {
    return {16, layout.has_16_bit_inputs && !layout.is_sparse ? 8 : 16,
            layout.has_16_bit_inputs || layout.is_sparse ? 10 : 5};
  }
  if (layout.is_sparse && !layout.has_16_bit_inputs) return {128, 128, 1};
  if (!layout.is_sparse && layout.macs <= 256 && layout.output_micro_block == 16) return {32, 32, 1};
  return {64, 64, 1};
}

// One micro-block of outputs and of inputs, over one subkernel. The streams take turns of four output channels.
void place_u85_micro_block(const WeightLayout& layout, int stream, const std::vector<Tap>& taps, int first_output,
                           int first_input, WeightPlacer& placer) {
  constexpr int kTurn = 4;
  const U85Blocks blocks = u85_blocks(layout);
  const bool is_depthwise = layout.traversal == Traversal::Depthwise;
  const int inputs_at_once = is_depthwise ? 1 : layout.is_sparse ? 16 : 8;
  const int weights_per_tap = blocks.input_micro_block * layout.output_micro_block / layout.streams;
  int idle_taps = 0;  // after each group
  if (is_depthwise && (layout.has_16_bit_inputs || layout.macs > 256)) idle_taps = layout.macs <= 512 ? 2 : 6;

  for (size_t start = 0; start < taps.size(); start += blocks.tap_group) {
    const auto group = std::span(taps).subspan(start, std::min<size_t>(blocks.tap_group, taps.size() - start));
    for (const Tap& tap : group) {
      for (int input = 0; input < blocks.input_micro_block; input += inputs_at_once) {
        for (int turn = stream * kTurn; turn < layout.output_micro_block; turn += layout.streams * kTurn) {
          for (int output = turn; output < turn + kTurn; ++output) {
            placer.place(first_output + output, tap.y, tap.x, first_input + input, inputs_at_once);
          }
        }
      }
    }
    placer.skip_zeros((blocks.tap_group - static_cast<int>(group.size()) + idle_taps) * weights_per_tap);
  }
}

// The same for a U55 or U65, where `first_output` counts only this core's channels.
void place_u55_micro_block(const WeightLayout& layout, int core, const Subkernel& piece, int first_output,
                           int first_input, int inputs, WeightPlacer& placer) {
  const bool is_depthwise = layout.traversal == Traversal::Depthwise;
  const int inputs_at_once = is_depthwise ? 1 : 8;
  const int taps = piece.height * piece.width;
  for (int tap = 0; tap < taps; ++tap) {
    for (int input = first_input; input < first_input + inputs; input += inputs_at_once) {
      for (int output = first_output; output < first_output + layout.output_micro_block; ++output) {
        placer.place(output * layout.streams + core, piece.first.y + tap / piece.width,
                     piece.first.x + tap % piece.width, input, inputs_at_once);
      }
    }
  }
  if (layout.traversal == Traversal::DepthFirst) return;
  const int tap_group = layout.has_16_bit_inputs && !is_depthwise ? 2 : 4;
  placer.skip_zeros((round_up(taps, tap_group) - taps) * inputs * layout.output_micro_block);
}

}  // namespace

std::span<const int16_t> WeightPlacer::take(int count) {
  if (count > std::ssize(stream_)) fault("it has too few weights for its kernel and channels");
  const auto taken = stream_.first(count);
  stream_ = stream_.subspan(count);
  return taken;
}

void WeightPlacer::place(int output, int tap_y, int tap_x, int first_input, int count) {
  const int real = output < layout_.outputs ? std::clamp(layout_.inputs - first_input, 0, count) : 0;
  if (real > 0) {
    const int tap = tap_y * layout_.kernel.x.taps + tap_x;
    std::ranges::copy(take(real), filters_.of(output) + tap * layout_.inputs + first_input);
  }
  skip_zeros(count - real);
}

void WeightPlacer::skip_zeros(int count) {
  for (const int16_t weight : take(count)) {
    if (weight != 0) fault("its weights are not laid out for its kernel and channels: padding holds {}", weight);
  }
}

void place_u55_weights(const WeightLayout& layout, int stream, WeightPlacer& placer) {
  const int outputs = divide_up(layout.outputs - stream, layout.streams);
  const int output_block = divide_up(layout.output_block - stream, layout.streams);
  if (output_block < outputs && (output_block == 0 || output_block % layout.output_micro_block != 0)) {
    not_modelled("an OFM block of depth {}", layout.output_block);
  }
  int input_block = 1;
  if (layout.traversal != Traversal::Depthwise) {
    input_block = layout.traversal == Traversal::KernelFirst || layout.has_16_bit_inputs ? 16 : 32;
  }
  const int inputs_per_pass = layout.traversal == Traversal::KernelFirst ? 8 : input_block;
  const std::vector<Subkernel> pieces = split_kernel(layout.kernel);
  for (int block = 0; block < outputs; block += output_block) {
    for (int inputs = 0; inputs < layout.inputs; inputs += input_block) {
      for (const Subkernel& piece : pieces) {
        for (int input = inputs; input < std::min(inputs + input_block, layout.inputs); input += inputs_per_pass) {
          for (int output = block; output < std::min(block + output_block, outputs);
               output += layout.output_micro_block) {
            place_u55_micro_block(layout, stream, piece, output, input, inputs_per_pass, placer);
          }
        }
      }
    }
  }
}

void place_u85_weights(const WeightLayout& layout, int stream, WeightPlacer& placer) {
  const U85Blocks blocks = u85_blocks(layout);
  std::vector<Subkernel> pieces = split_kernel(layout.kernel);
  std::ranges::stable_sort(pieces, {}, [](const Subkernel& piece) { return piece.first.x; });
  const bool by_phase = layout.traversal != Traversal::DepthFirst;
  const int input_blocks = divide_up(layout.inputs, blocks.input_block);
  bool backwards = false;  // every other block of outputs starts with the inputs that the NPU still holds
  for (int block = 0; block < layout.outputs; block += layout.output_block, backwards = !backwards) {
    for (int step = 0; step < input_blocks; ++step) {
      const int inputs = (backwards ? input_blocks - 1 - step : step) * blocks.input_block;
      for (const Subkernel& piece : pieces) {
        const std::vector<Tap> taps =
            snake_through(piece, by_phase ? layout.kernel.y.stride : 1, by_phase ? layout.kernel.x.stride : 1);
        for (int input = inputs; input < std::min(inputs + blocks.input_block, layout.inputs);
             input += blocks.input_micro_block) {
          for (int output = block; output < std::min(block + layout.output_block, layout.outputs);
               output += layout.output_micro_block) {
            place_u85_micro_block(layout, stream, taps, output, input, placer);
          }
        }
      }
    }
  }
}

int u85_weights_per_turn(const WeightLayout& layout) {
  const U85Blocks blocks = u85_blocks(layout);
  return layout.output_micro_block * blocks.input_micro_block * blocks.tap_group / layout.streams;
}

}  // namespace ptekit::npu
