// A line for each output of a run.
#pragma once

#include "driver/run/result.h"
#include "report/text/table.h"

namespace ptekit {

void add_outputs(Table& table, const RunReport& report);

}  // namespace ptekit
