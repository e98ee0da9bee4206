#include "npu/accumulators.h"

#include "npu/activation.h"
#include "npu/faults.h"
#include "npu/feature_map.h"
#include "npu/scale_registers.h"

namespace ptekit::npu {

std::optional<Volume> carried_accumulators(Machine& machine) {
  const int format = machine.registers.field(Reg::AccFormat, 0, 2);
  if (format > 1) not_modelled("accumulator format {}, which is not an integer", format);
  enum Source { Fresh, Kept, FromIfm2 };
  const int source = machine.config.is_u85() ? machine.registers.field(Reg::AccFormat, 4, 2) : Fresh;
  switch (source) {
    case Fresh:
      return std::nullopt;
    case Kept:
      not_modelled("accumulators that are kept from the operation before");
    case FromIfm2:
      return read_input(machine, Map::Ifm2, output_extent(machine));
    default:
      not_modelled("accumulator input {}", source);
  }
}

void finish_accumulators(Machine& machine, Volume accumulators) {
  if (machine.config.is_u85() && machine.registers.flag(Reg::AccFormat, 6)) {
    not_modelled("accumulators that are kept for the next operation");
  }
  scale_accumulators(machine, accumulators);
  activate_and_write(machine, std::move(accumulators));
}

}  // namespace ptekit::npu
