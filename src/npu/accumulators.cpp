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
  const Extent extent = output_extent(machine);
  switch (source) {
    case Fresh:
      return std::nullopt;
    case Kept:
      if (machine.kept_accumulators.extent != extent) {
        fault("it continues accumulators of {}, but those kept are {}", extent.text(),
              machine.kept_accumulators.extent.text());
      }
      return machine.kept_accumulators;
    case FromIfm2:
      return read_input(machine, Map::Ifm2, extent);
    default:
      not_modelled("accumulator input {}", source);
  }
}

void finish_accumulators(Machine& machine, Volume accumulators) {
  if (machine.config.is_u85()) {
    machine.kept_accumulators = accumulators;
    if (machine.registers.flag(Reg::AccFormat, 6)) return;
  }
  scale_accumulators(machine, accumulators);
  activate_and_write(machine, std::move(accumulators));
}

}  // namespace ptekit::npu
