// A model's flash and RAM on a device, as `size --target` and `check` show them. Private to this folder.
#pragma once

#include "firmware/footprint.h"
#include "report/json.h"
#include "report/style.h"

namespace ptekit {

// The totals, and the board's memories.
std::string footprint_text(const Footprint& footprint, const Style& style);

// Adds "estimated", "flash", "ram" and "memories", the last three as `run` and `build` give them.
void add_footprint(Json& report, const Footprint& footprint);

// "cortex-m4 on mps3-an547"
std::string device_name(const BuildSettings& settings);

}  // namespace ptekit
