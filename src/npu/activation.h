// The last stage of every operation: add the output's zero point, clamp, look up in a table, and write the OFM.
#pragma once

#include "npu/machine.h"

namespace ptekit::npu {

void activate_and_write(Machine& machine, Volume scaled);

}  // namespace ptekit::npu
