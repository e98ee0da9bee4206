// Files that encode_program() cannot make: those of early releases, and those that no exporter would write.
#pragma once

#include "base/bytes.h"

namespace ptekit::testing {

// No extended header. "forward" returns the inline constant uint8 [3] = {1, 2, 3}; another of 8 bytes is unused. Its
// delegate's inline blob is {4, 5}. Each of its two chains holds one jump to its own end.
Bytes pte_with_inline_data();

// A .ptd as ExecuTorch 0.6 wrote it: "bias" is uint8 [2] = {7, 9}, at offset 4 of a segment.
Bytes early_ptd();

// `uses` values that are all one table, which holds a list of `length` numbers.
Bytes pte_with_shared_list(size_t uses, size_t length);

// `count` constants of different lengths, all at the start of one buffer of `size` bytes.
Bytes pte_with_overlapping_constants(int32_t count, int32_t size);

// All but the data of a file with `count` constants of `size` bytes, which follow directly and may be left as a hole.
Bytes start_of_large_pte(int32_t count, int32_t size);

}  // namespace ptekit::testing
