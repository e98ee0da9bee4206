#include "operators/fixtures.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "format/model_file.h"
#include "support/paths.h"
#include "support/suites.h"

namespace ptekit::testing {
namespace {

constexpr double kAbsoluteTolerance = 2e-6;
constexpr double kRelativeTolerance = 1e-5;

bool is_close(double got, double expected) {
  if (!std::isfinite(expected)) return std::isnan(expected) ? std::isnan(got) : got == expected;
  return std::abs(got - expected) <= kAbsoluteTolerance + kRelativeTolerance * std::abs(expected);
}

bool is_close_element(DType dtype, ByteSpan got, ByteSpan expected) {
  return is_float(dtype) ? is_close(element_at(dtype, got, 0), element_at(dtype, expected, 0))
                         : std::ranges::equal(got, expected);
}

}  // namespace

const std::vector<std::string>& operator_families() {
  static const std::vector<std::string> families = {"arithmetic", "conversion", "index",  "layer", "quantized",
                                                    "rearrange",  "reduction",  "resize", "unary", "view"};
  return families;
}

Program read_family(const std::string& family) {
  return read_program(source_path("tests/operators/fixtures/" + family + ".bpte"));
}

std::vector<Program> single_cases(const Program& family) {
  std::vector<Program> cases;
  cases.reserve(family.test_suites.size());
  for (const TestSuite& suite : family.test_suites) {
    cases.push_back(
        {.methods = {find_method(family, suite.method)}, .test_suites = {suite}, .storage = family.storage});
  }
  return cases;
}

::testing::AssertionResult agrees_with_pytorch(const Program& program, const std::string& target,
                                               const std::string& toolchain) {
  try {
    return gives_expected_results(program, target, is_close_element, toolchain);
  } catch (const Error& error) {
    return ::testing::AssertionFailure() << program.methods.front().name << ": " << error.what();
  }
}

}  // namespace ptekit::testing
