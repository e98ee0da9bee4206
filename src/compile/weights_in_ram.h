// Weights that the core would wait for become state that nothing writes, which the runtime copies to RAM at the start.
#pragma once

#include "image/steps.h"

namespace ptekit {

// Takes those first that save the most for their size.
void move_weights_to_ram(Schedule& schedule, int64_t free_bytes);

}  // namespace ptekit
