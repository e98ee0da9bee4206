// Writes a Program as a file, so that tests can make models without PyTorch.
#pragma once

#include "graph/program.h"

namespace ptekit::testing {

// A .pte, or a .bpte if the program has test suites. Nothing is checked, so a test can write a corrupt file.
Bytes encode_program(const Program& program);

// A .ptd.
Bytes encode_tensor_data(const std::vector<NamedData>& entries);

}  // namespace ptekit::testing
