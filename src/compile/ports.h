// A method's inputs and outputs, in the layouts that the file declares.
#pragma once

#include "compile/frame.h"

namespace ptekit {

// `shapes` is empty or has one shape per input.
std::vector<PlannedPort> bind_inputs(Frame& frame, Builder& builder, const std::vector<Shape>& shapes);

std::vector<PlannedPort> collect_outputs(Frame& frame, Builder& builder);

}  // namespace ptekit
