// The bundles in fixtures/, which generate.py writes: each method is one call of one operator, with PyTorch's results.
#pragma once

#include <gtest/gtest.h>

#include "compile/compile.h"

namespace ptekit::testing {

const std::vector<std::string>& operator_families();
Program read_family(const std::string& family);

// Each method with its suite, as a program of its own.
std::vector<Program> single_cases(const Program& family);

// Floats may differ by a few roundings, and all else must be equal. The target may be "host".
::testing::AssertionResult agrees_with_pytorch(const Program& program, const std::string& target,
                                               const std::string& toolchain = "gcc");

}  // namespace ptekit::testing
