// The most that a file may declare. With kMaxRank and kMaxElements of graph/tensor.h, these keep every index in 32 bits
// and every size in 64.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ptekit {

constexpr size_t kMaxListItems = 10'000'000;            // values, instructions, segments, or any other list
constexpr size_t kMaxNameBytes = 4096;                  // of a method, operator, tensor, backend or key
constexpr int64_t kMaxPlannedBytes = int64_t{1} << 48;  // all memory pools of one method

// Many tables can point to one list, so a small file can describe a huge program. Exporters never do that.
constexpr uint64_t kMaxExpansion = 4;

}  // namespace ptekit
