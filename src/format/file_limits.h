// The most that a file may declare. With kMaxRank and kMaxElements of graph/tensor.h, these keep every index in 32 bits
// and every size in 64.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ptekit {

constexpr size_t kMaxListItems = 10'000'000;            // values, instructions, segments, or any other list
constexpr size_t kMaxNameBytes = 1024;                  // of a method, operator, tensor, backend or key
constexpr int64_t kMaxPlannedBytes = int64_t{1} << 48;  // all memory pools of one method

constexpr size_t kMaxVelaBlocks = 64;
constexpr size_t kMaxVelaTensors = 256;  // inputs, or outputs, of one Ethos-U delegate

// Many tables can point to one list, and many tensors into one segment, so a small file can describe a huge program.
// What a file describes may be this many times its size. Tensors that share the very same bytes count once.
constexpr uint64_t kMaxExpansion = 4;

}  // namespace ptekit
