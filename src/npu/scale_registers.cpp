#include "npu/scale_registers.h"

#include "npu/faults.h"
#include "npu/weights.h"

namespace ptekit::npu {
namespace {

constexpr int kRecordBytes = 10;

// A record is a bias, a multiplier and a byte for the shift.
struct RecordLayout {
  int bias_bytes;
  int multiplier_bytes;
};

RecordLayout record_layout(const Machine& machine) {
  if (!machine.config.is_u85()) return {5, 4};
  const bool wide_accumulators = machine.registers.field(Reg::AccFormat, 0, 2) == 1;
  return wide_accumulators ? RecordLayout{6, 2} : RecordLayout{4, 4};
}

uint64_t little_endian(const uint8_t* bytes, int count) {
  uint64_t value = 0;
  std::memcpy(&value, bytes, count);
  return value;
}

// The two cores of a U65 take turns at the channels, and each has its own records.
std::vector<ChannelScale> read_channel_scales(Machine& machine, int channels) {
  const StreamRegisters& registers = machine.registers;
  const auto [bias_bytes, multiplier_bytes] = record_layout(machine);
  const int cores = active_cores(machine);
  std::vector<ChannelScale> scales(channels, {0, global_scale(machine)});
  for (int core = 0; core < std::min(cores, channels); ++core) {
    const Reg base = core == 0 ? Reg::ScaleBase : Reg::Scale1Base;
    const int64_t size = int64_t{divide_up(channels - core, cores)} * kRecordBytes;
    if (size > registers.word(base + 1)) {
      fault("its scales need {} bytes, but their length is set to {}", size, registers.word(base + 1));
    }
    const uint8_t* record =
        machine.memory.read(registers.region(Reg::ScaleRegion), registers.address(base), size, "scales").data();
    for (int channel = core; channel < channels; channel += cores, record += kRecordBytes) {
      scales[channel].bias = sign_extend(little_endian(record, bias_bytes), 8 * bias_bytes);
      scales[channel].scale.multiplier = static_cast<int64_t>(little_endian(record + bias_bytes, multiplier_bytes));
      scales[channel].scale.shift = record[bias_bytes + multiplier_bytes] & 63;
    }
  }
  return scales;
}

}  // namespace

Rounding precision_rounding(const Machine& machine, Reg precision) {
  constexpr Rounding kModes[] = {Rounding::Double, Rounding::TowardZero, Rounding::Natural};
  const int mode = machine.registers.field(precision, 14, 2);
  if (mode >= std::ssize(kModes)) not_modelled("rounding mode {}", mode);
  return kModes[mode];
}

Scale u85_scale(const Machine& machine, Reg reg) {
  const StreamRegisters& registers = machine.registers;
  const int mode = registers.field(reg, 13, 3);
  const int headroom = registers.field(reg, 6, 5);
  constexpr int kDown = 5;
  if (mode > 1 && mode != kDown) not_modelled("rounding mode {}", mode);
  if (headroom > 30) not_modelled("double rounding with a shift of {}", headroom);
  const Rounding rounding = mode == kDown ? Rounding::Down : mode == 1 ? Rounding::Natural : Rounding::Double;
  return {registers.word(reg) & 0x7fffffff, registers.field(reg, 0, 6), rounding, headroom};
}

Scale global_scale(const Machine& machine) {
  if (machine.config.is_u85()) return u85_scale(machine, Reg::OfmScale);
  return {machine.registers.word(Reg::OfmScale), machine.registers.field(Reg::OfmScale, 0, 6),
          precision_rounding(machine, Reg::OfmPrecision)};
}

bool uses_global_scale(const Machine& machine) { return machine.registers.flag(Reg::OfmPrecision, 8); }

void scale_accumulators(Machine& machine, Volume& accumulators) {
  const int channels = accumulators.extent.depth;
  const std::vector<ChannelScale> scales = uses_global_scale(machine)
                                               ? std::vector<ChannelScale>(channels, {0, global_scale(machine)})
                                               : read_channel_scales(machine, channels);
  for (auto value = accumulators.values.begin(); value != accumulators.values.end();) {
    for (const auto& [bias, scale] : scales) {
      *value = scale(*value + bias);
      ++value;
    }
  }
}

}  // namespace ptekit::npu
