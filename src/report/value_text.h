// A method's values as short pieces of text, for listings. Long lists and strings are cut, since every instruction
// may name the same one.
#pragma once

#include "analyse/calls.h"

namespace ptekit {

// "float32 [1, 3, 8, 8]", followed by "order [0, 2, 3, 1]" unless it is contiguous.
std::string type_with_order(const TensorType& type);

// A value as an argument: a literal, or "%7" for a tensor and for a number that the method computes or is given.
class ValueText {
 public:
  ValueText(const Method& method, const std::vector<CallSides>& calls);

  std::string operator()(ValueId id) const;

 private:
  const Method& method_;
  std::vector<bool> variable_;
};

}  // namespace ptekit
