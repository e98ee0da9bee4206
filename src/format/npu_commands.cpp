#include "format/npu_commands.h"

#include <map>

#include "base/error.h"
#include "base/text.h"

namespace ptekit {
namespace {

// Sets of products, one bit each.
constexpr unsigned kU55 = 1;
constexpr unsigned kU65 = 2;
constexpr unsigned kU85 = 4;
constexpr unsigned kEveryNpu = kU55 | kU65 | kU85;

// Commands with consecutive codes. A dash skips a code.
struct CommandRun {
  uint16_t first_code;
  unsigned products;
  std::string_view prefix;
  std::string_view names;
};

constexpr std::string_view kAddressing = "BASE0 BASE1 BASE2 BASE3 STRIDE_X STRIDE_Y STRIDE_C";
constexpr std::string_view kTiling = "WIDTH0_M1 HEIGHT0_M1 HEIGHT1_M1 - - REGION";

constexpr CommandRun kCommandRuns[] = {
    {0x0000, kEveryNpu, "OP_", "STOP IRQ CONV DEPTHWISE - POOL ELEMENTWISE"},
    {0x0007, kU85, "OP_", "RESIZE"},
    {0x0010, kEveryNpu, "OP_", "DMA_START DMA_WAIT KERNEL_WAIT PMU_MASK"},
    {0x4100, kU85, "OP_", "BRANCH"},

    // The input feature map
    {0x0100, kEveryNpu, "SET_IFM_", "PAD_TOP PAD_LEFT PAD_RIGHT PAD_BOTTOM DEPTH_M1 PRECISION - UPSCALE - ZERO_POINT"},
    {0x0108, kU85, "SET_IFM_", "BROADCAST"},
    {0x010a, kEveryNpu, "SET_IFM_", kTiling},
    {0x010d, kU55 | kU65, "SET_IFM_", "IB_END"},
    {0x4000, kEveryNpu, "SET_IFM_", kAddressing},

    // The second input
    {0x0180, kEveryNpu, "SET_IFM2_", "BROADCAST - - - - PRECISION - - - ZERO_POINT"},
    {0x0181, kU55 | kU65, "SET_IFM2_", "SCALAR"},
    {0x018a, kEveryNpu, "SET_IFM2_", kTiling},
    {0x018d, kU55 | kU65, "SET_IFM2_", "IB_START"},
    {0x4080, kEveryNpu, "SET_IFM2_", kAddressing},

    // The output feature map
    {0x0111, kEveryNpu, "SET_OFM_", "WIDTH_M1 HEIGHT_M1 DEPTH_M1 PRECISION"},
    {0x0115, kEveryNpu, "SET_OFM_", "BLK_WIDTH_M1 BLK_HEIGHT_M1 BLK_DEPTH_M1 ZERO_POINT"},
    {0x011a, kEveryNpu, "SET_OFM_", kTiling},
    {0x4010, kEveryNpu, "SET_OFM_", kAddressing},

    // The arithmetic
    {0x0120, kEveryNpu, "SET_KERNEL_", "WIDTH_M1 HEIGHT_M1 STRIDE"},
    {0x0123, kU65, "SET_", "PARALLEL_MODE"},
    {0x0124, kEveryNpu, "SET_", "ACC_FORMAT ACTIVATION ACTIVATION_MIN ACTIVATION_MAX"},
    {0x012d, kU55 | kU65, "SET_", "AB_START"},
    {0x012f, kEveryNpu, "SET_", "BLOCKDEP"},
    {0x4024, kEveryNpu, "SET_", "OFM_SCALE"},
    {0x4025, kU55 | kU65, "SET_", "OPA_SCALE OPB_SCALE"},
    {0x4025, kU85, "SET_", "IFM_SCALE IFM2_SCALE OP_SCALAR"},
    {0x012a, kU85, "SET_RESIZE_", "X_SCALE_N_M1 Y_SCALE_N_M1 X_OFFSET Y_OFFSET"},
    {0x4096, kU85, "SET_RESIZE_", "X Y"},
    {0x40a0, kU55, "SET_USER_DEFINED", "0 1 2 3 4 5 6 7"},

    // Weights and scales
    {0x0128, kEveryNpu, "SET_", "WEIGHT_REGION SCALE_REGION"},
    {0x012e, kU85, "SET_", "WEIGHT_FORMAT"},
    {0x4020, kEveryNpu, "SET_", "WEIGHT_BASE WEIGHT_LENGTH SCALE_BASE SCALE_LENGTH"},
    {0x4090, kU65 | kU85, "SET_WEIGHT", "1_BASE 1_LENGTH"},
    {0x4092, kU65, "SET_SCALE", "1_BASE 1_LENGTH"},
    {0x4092, kU85, "SET_WEIGHT", "2_BASE 2_LENGTH 3_BASE 3_LENGTH"},

    // Copying
    {0x0130, kEveryNpu, "SET_DMA0_", "SRC_REGION DST_REGION SIZE0 SIZE1"},
    {0x0134, kU85, "SET_DMA0_", "IDX_REGION"},
    {0x4030, kEveryNpu, "SET_DMA0_", "SRC DST LEN"},
    {0x4033, kU65, "SET_DMA0_", "SKIP0 SKIP1"},
    {0x4033, kU85, "SET_DMA0_", "SRC_STRIDE0 SRC_STRIDE1 DST_STRIDE0 DST_STRIDE1 IDX IDX_MAX IDX_SKIP1"},
};

using CommandNames = std::map<std::pair<NpuProduct, uint16_t>, std::string>;

CommandNames expand_command_runs() {
  CommandNames names;
  for (const CommandRun& run : kCommandRuns) {
    uint16_t code = run.first_code;
    for (const std::string& name : split(run.names, ' ')) {
      for (const NpuProduct product : {NpuProduct::U55, NpuProduct::U65, NpuProduct::U85}) {
        const bool has_it = (run.products >> static_cast<unsigned>(product) & 1) != 0 && name != "-";
        if (has_it) names[{product, code}] = fmt::format("{}{}", run.prefix, name);
      }
      ++code;
    }
  }
  return names;
}

struct OperationMode {
  uint16_t code;
  uint16_t mode;
  std::string_view name;
};

constexpr uint16_t kPool = 5;
constexpr uint16_t kElementwise = 6;
constexpr uint16_t kResize = 7;

// clang-format off
constexpr OperationMode kOperationModes[] = {
    {kPool, 0, "max"}, {kPool, 1, "average"}, {kPool, 2, "reduce_sum"}, {kPool, 3, "sum"}, {kPool, 4, "none"},
    {kPool, 5, "min"}, {kPool, 6, "argmax_x"}, {kPool, 7, "argmax_y"},
    {kElementwise, 0, "mul"}, {kElementwise, 1, "add"}, {kElementwise, 2, "sub"}, {kElementwise, 3, "min"},
    {kElementwise, 4, "max"}, {kElementwise, 5, "lrelu"}, {kElementwise, 6, "abs"}, {kElementwise, 7, "clz"},
    {kElementwise, 8, "shr"}, {kElementwise, 9, "shl"}, {kElementwise, 10, "lsr"}, {kElementwise, 11, "div"},
    {kElementwise, 16, "cmp_eq"}, {kElementwise, 17, "cmp_ne"}, {kElementwise, 18, "cmp_ge"},
    {kElementwise, 19, "cmp_gt"}, {kElementwise, 33, "and"}, {kElementwise, 34, "or"}, {kElementwise, 35, "xor"},
    {kElementwise, 36, "not"}, {kElementwise, 42, "and_not"},
    {kResize, 0, "bilinear"}, {kResize, 1, "replicate"}, {kResize, 2, "nearest"},
};
// clang-format on

}  // namespace

std::vector<NpuCommand> decode_npu_commands(ByteSpan stream) {
  std::vector<NpuCommand> commands;
  for (size_t at = 0; at < stream.size();) {
    const auto first = read_at<uint32_t>(stream, at, "an NPU command");
    NpuCommand command{static_cast<uint32_t>(at), static_cast<uint16_t>(first), static_cast<uint16_t>(first >> 16)};
    if (command.has_word()) command.word = read_at<uint32_t>(stream, at + 4, "an NPU command");
    at += command.has_word() ? 8 : 4;
    commands.push_back(command);
  }
  return commands;
}

std::string npu_command_name(NpuProduct product, uint16_t code) {
  static const CommandNames names = expand_command_runs();
  const auto found = names.find({product, code});
  return found == names.end() ? "" : found->second;
}

std::string_view npu_operation_mode(const NpuCommand& command) {
  for (const auto& [code, mode, name] : kOperationModes) {
    if (code == command.code && mode == (command.parameter & 0x3f)) return name;
  }
  return {};
}

}  // namespace ptekit
