// What a call reads and writes.
//
// A file does not say which arguments are results. An operator's last argument is what it returns: its out argument
// again, a list of its several out arguments, or for a primitive a value of its own. A delegate's arguments are its
// inputs and then its outputs, which start at the first tensor that nothing has filled before.
#pragma once

#include <vector>

#include "graph/program.h"

namespace ptekit {

struct CallSides {
  std::vector<ValueId> arguments;  // without the out arguments
  std::vector<ValueId> results;
};

// By instruction. A move has one argument and one result; a jump and a free have one argument.
std::vector<CallSides> split_calls(const Method& method);

// Null for a value of another kind.
const Tensor* tensor_at(const Method& method, ValueId id);

// The items of a list of tensors or integers; none for any other value.
std::span<const ValueId> items_of(const Value& value);

// By value: whether an instruction, an input or an output names it, directly or through a list.
std::vector<bool> used_values(const Method& method);

}  // namespace ptekit
