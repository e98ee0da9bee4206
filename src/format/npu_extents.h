// How much of each region a command stream uses. Nothing else in a delegate tells the size of its fast scratch.
#pragma once

#include <array>

#include "format/npu_payload.h"

namespace ptekit {

// For each region, the end of the highest write. It is never too high, but may be low for a transposed output or a
// strided copy.
std::array<uint64_t, 8> npu_written_extents(const NpuPayload& payload);

}  // namespace ptekit
