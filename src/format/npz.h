// NumPy's .npz files: a ZIP archive of .npy files, stored or deflated.
#pragma once

#include <string>
#include <vector>

#include "base/bytes.h"

namespace ptekit {

struct NpzMember {
  std::string name;  // as NumPy shows it, without ".npy"
  Bytes npy;
};

bool is_npz(ByteSpan file);

// In the order in which they were saved.
std::vector<NpzMember> decode_npz(ByteSpan file);

}  // namespace ptekit
