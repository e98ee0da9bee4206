// NumPy's .npz files: a ZIP archive of .npy files, stored or deflated.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/file.h"

namespace ptekit {

struct NpzMember {
  std::string name;  // as NumPy shows it, without ".npy"
  Bytes npy;
};

bool is_npz(ByteSpan file);

// In the order in which they were saved.
std::vector<NpzMember> decode_npz(ByteSpan file);

// The same for arrays of any size, which are unpacked into a temporary file: all, or the one that is chosen.
std::vector<std::pair<std::string, FileBytes>> open_npz(const FileBytes& file,
                                                        const std::optional<std::string>& chosen);

}  // namespace ptekit
