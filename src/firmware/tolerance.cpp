#include "firmware/tolerance.h"

#include <algorithm>
#include <cmath>

namespace ptekit {

double Tolerance::excess(double got, double expected) const {
  if (got == expected || (std::isnan(got) && std::isnan(expected))) return -INFINITY;
  if (!std::isfinite(got) || !std::isfinite(expected)) return INFINITY;
  return std::abs(got - expected) - (atol + rtol * std::abs(expected));
}

Tolerance tolerance_for(const Port& output, const ToleranceRequest& request) {
  constexpr double kDefault = 0.01;
  constexpr double kSteps = 2.001;  // two, and the rounding of both values to float
  if (!is_float(output.type.dtype)) return {request.atol.value_or(0), request.rtol.value_or(0)};
  const double steps = output.quantization ? kSteps * output.quantization->scale : 0;
  return {request.atol.value_or(std::max(kDefault, steps)), request.rtol.value_or(kDefault)};
}

}  // namespace ptekit
