#include "format/npu_extents.h"

#include <algorithm>
#include <map>

#include "format/npu_commands.h"

namespace ptekit {
namespace {

class ExtentMeter {
 public:
  explicit ExtentMeter(NpuProduct product) : product_(product) {}

  void read(const NpuCommand& command) {
    const std::string name = npu_command_name(product_, command.code);
    if (name.starts_with("SET_")) values_[name.substr(4)] = command.has_word() ? command.word : command.parameter;
    if (name == "OP_DMA_START") add_copy();
    for (const char* operation : {"OP_CONV", "OP_DEPTHWISE", "OP_POOL", "OP_ELEMENTWISE", "OP_RESIZE"}) {
      if (name == operation) add_output();
    }
  }

  const std::array<uint64_t, 8>& extents() const { return extents_; }

 private:
  void add(uint64_t region, uint64_t end) { extents_[region & 7] = std::max(extents_[region & 7], end); }

  void add_copy() {
    constexpr uint64_t kInternalMemory = 0x100;
    const uint64_t region = values_["DMA0_DST_REGION"];
    if ((region & kInternalMemory) == 0) add(region, values_["DMA0_DST"] + values_["DMA0_LEN"]);
  }

  // The first tile is enough: the others are the rows of a rolling buffer that wrap around to its start.
  void add_output() {
    constexpr uint64_t kBrick = 16;
    const uint64_t precision = values_["OFM_PRECISION"];
    const bool is_u85 = product_ == NpuProduct::U85;
    if (is_u85 && precision >> 14 >= 2) return;  // it is chained to the next operation, or not stored
    const uint64_t element = uint64_t{1} << (precision >> 1 & 3);
    uint64_t end = values_["OFM_BASE0"] + element;
    if (!is_u85 || (precision >> 11 & 7) == 0) {
      const uint64_t x = std::min(values_["OFM_WIDTH_M1"], values_["OFM_WIDTH0_M1"]);
      const uint64_t channel = values_["OFM_DEPTH_M1"];
      const bool is_bricked = (precision >> 6 & 3) == 1;
      end += std::min(values_["OFM_HEIGHT_M1"], values_["OFM_HEIGHT0_M1"]) * values_["OFM_STRIDE_Y"];
      end += is_bricked ? channel / kBrick * values_["OFM_STRIDE_C"] + (x * kBrick + channel % kBrick) * element
                        : x * values_["OFM_STRIDE_X"] + channel * element;
    }
    add(values_["OFM_REGION"], end);
  }

  NpuProduct product_;
  std::map<std::string, uint64_t> values_;  // by the name of the command that sets them
  std::array<uint64_t, 8> extents_{};
};

}  // namespace

std::array<uint64_t, 8> npu_written_extents(const NpuPayload& payload) {
  ExtentMeter meter(payload.product());
  for (const NpuCommand& command : decode_npu_commands(payload.commands)) meter.read(command);
  return meter.extents();
}

}  // namespace ptekit
