// When an output counts as equal to the expected one.
#pragma once

#include <optional>

#include "compile/compile.h"

namespace ptekit {

// As the user gives it.
struct ToleranceRequest {
  std::optional<double> atol;
  std::optional<double> rtol;
};

struct Tolerance {
  double atol = 0;
  double rtol = 0;

  // How far past the tolerance `got` is; above 0 it fails. A NaN or an infinity matches only its like.
  double excess(double got, double expected) const;
  bool is_exact() const { return atol == 0 && rtol == 0; }
};

// Integers default to exact. Floats default to ExecuTorch's 0.01, and to at least two steps of a dequantised output,
// since the exporter's own references are that far from the integer kernels.
Tolerance tolerance_for(const Port& output, const ToleranceRequest& request);

}  // namespace ptekit
