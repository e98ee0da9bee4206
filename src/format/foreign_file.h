// Recognises the files that people hand over in place of a .pte.
#pragma once

#include <string>

#include "base/bytes.h"

namespace ptekit {

// What a file without one of ExecuTorch's identifiers is, and what to do next: "is a gzip archive; unpack it ...".
std::string describe_foreign_file(ByteSpan file);

}  // namespace ptekit
