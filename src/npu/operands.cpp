#include "npu/operands.h"

#include "npu/faults.h"
#include "npu/feature_map.h"
#include "npu/scale_registers.h"

namespace ptekit::npu {
namespace {

// `axes` has a bit each for height, width and depth.
Volume read_broadcast(Machine& machine, Map map, int axes) {
  const Extent extent = output_extent(machine);
  if (axes == 0) return read_input(machine, map, extent);
  const int step_y = (axes & 1) != 0 ? 0 : 1;
  const int step_x = (axes & 2) != 0 ? 0 : 1;
  const int step_channel = (axes & 4) != 0 ? 0 : 1;
  const Volume source = read_input(
      machine, map,
      {1 + (extent.height - 1) * step_y, 1 + (extent.width - 1) * step_x, 1 + (extent.depth - 1) * step_channel});
  Volume result(extent);
  for (int y = 0; y < extent.height; ++y) {
    for (int x = 0; x < extent.width; ++x) {
      const int64_t* values = source.at(y * step_y, x * step_x);
      for (int channel = 0; channel < extent.depth; ++channel)
        result.at(y, x)[channel] = values[channel * step_channel];
    }
  }
  return result;
}

Volume repeat_scalar(const Machine& machine, Map map, int64_t scalar) {
  return Volume(output_extent(machine), scalar - zero_point(machine, map));
}

Volume read_u85_operand(Machine& machine, Map map, Reg broadcast) {
  constexpr int kScalar = 8;
  const int mode = machine.registers.field(broadcast, 0, 4);
  if (mode > kScalar) not_modelled("broadcast mode {}", mode);
  if (mode < kScalar) return read_broadcast(machine, map, mode);
  return repeat_scalar(machine, map, element_type(machine, map).wrap(machine.registers.word(Reg::OperandScalar)));
}

Volume read_u55_ifm2(Machine& machine) {
  const StreamRegisters& registers = machine.registers;
  if (!registers.flag(Reg::Ifm2Broadcast, 7)) {
    return read_broadcast(machine, Map::Ifm2, registers.field(Reg::Ifm2Broadcast, 0, 3));
  }
  const ElementType type = element_type(machine, Map::Ifm2);
  return repeat_scalar(machine, Map::Ifm2, type.widen(registers.parameter(Reg::Ifm2Scalar)));
}

void scale_all(Volume& volume, const Scale& scale) {
  for (int64_t& value : volume.values) value = scale(value);
}

}  // namespace

Operands read_operands(Machine& machine, bool is_binary) {
  if (const int upscale = machine.registers.field(Reg::IfmUpscale, 0, 2); upscale != 0) {
    not_modelled("an elementwise operation with upscaling mode {}", upscale);
  }
  Operands operands;
  if (machine.config.is_u85()) {
    operands.a = read_u85_operand(machine, Map::Ifm, Reg::IfmBroadcast);
    if (is_binary) operands.b = read_u85_operand(machine, Map::Ifm2, Reg::Ifm2Broadcast);
    return operands;
  }
  operands.a = read_broadcast(machine, Map::Ifm, 0);
  if (is_binary) {
    operands.b = read_u55_ifm2(machine);
    if (machine.registers.flag(Reg::Ifm2Broadcast, 6)) std::swap(operands.a, operands.b);
  }
  return operands;
}

void scale_u55_addends(const Machine& machine, Operands& operands) {
  enum Mode { BothBy16Bits, ScaleA, ScaleB };
  const StreamRegisters& registers = machine.registers;
  const int mode = registers.field(Reg::IfmPrecision, 8, 2);
  const int bits = element_type(machine, Map::Ifm).bits;
  if (mode == BothBy16Bits) {
    const Scale a{registers.word(Reg::OperandAScale) & 0xffff};
    const Scale b{registers.word(Reg::OperandBScale) & 0xffff};
    if (bits == 32 && !(a.is_identity() && b.is_identity())) not_modelled("the scaling of 32-bit operands");
    scale_all(operands.a, a);
    scale_all(operands.b, b);
    return;
  }
  if (mode > ScaleB || bits == 32) not_modelled("operand scaling mode {} on {}-bit values", mode, bits);
  // Both gain headroom. One is then scaled by at most a half, and the other by exactly that.
  const int headroom = bits == 8 ? 20 : 15;
  scale_all(mode == ScaleA ? operands.a : operands.b,
            {registers.word(Reg::OperandAScale), registers.field(Reg::OperandAScale, 0, 6),
             precision_rounding(machine, Reg::IfmPrecision), headroom});
  scale_all(mode == ScaleA ? operands.b : operands.a, {int64_t{1} << (headroom - 1)});
}

void scale_u85_operands(const Machine& machine, Operands& operands) {
  for (const auto& [volume, reg] : {std::pair{&operands.a, Reg::OperandAScale}, {&operands.b, Reg::OperandBScale}}) {
    const Scale scale = u85_scale(machine, reg);
    if (volume->values.empty() || scale.is_identity()) continue;
    if (element_type(machine, Map::Ifm).bits == 32) not_modelled("the scaling of 32-bit operands");
    scale_all(*volume, scale);
  }
}

}  // namespace ptekit::npu
