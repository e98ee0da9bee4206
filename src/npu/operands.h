// The operands of an elementwise operation, broadcast to the output's extent and scaled.
//
// The U85 treats its two inputs alike. The U55 and U65 broadcast only IFM2, can swap the two instead, and scale them
// only for an addition or subtraction.
#pragma once

#include "npu/machine.h"

namespace ptekit::npu {

struct Operands {
  Volume a;
  Volume b;  // empty for a unary operation
};

Operands read_operands(Machine& machine, bool is_binary);
void scale_u55_addends(const Machine& machine, Operands& operands);
void scale_u85_operands(const Machine& machine, Operands& operands);

}  // namespace ptekit::npu
