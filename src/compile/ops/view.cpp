// Operators that show the same elements another way. They emit no step: whoever needs a layout asks for it.
#include <algorithm>

#include "compile/layout.h"
#include "compile/ops/families.h"

namespace ptekit {
namespace {

// (input, sizes), where one size may be -1.
Operand view_with_sizes(const Call& call) {
  call.expect_size({2, 3});
  const Operand x = call.tensor(0);
  Shape shape = call.integers(1);
  if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
    *open = 1;
    *open = x.elements() / std::max<int64_t>(element_count(shape), 1);
  }
  return reshaped(call.builder(), x, shape);
}

void lower_identity(const Call& call) { call.set_result(call.tensor(0)); }

}  // namespace

void add_view_operators(OperatorTable& table) {
  for (const char* name :
       {"aten::alias_copy.out", "aten::clone.out", "aten::detach_copy.out", "aten::lift_fresh_copy.out",
        "dim_order_ops::_clone_dim_order.out", "dim_order_ops::_to_dim_order_copy.out"}) {
    table[name] = {lower_identity};
  }
  table["aten::view_copy.out"] = {[](const Call& call) { call.set_result(view_with_sizes(call)); }};
  table["aten::permute_copy.out"] = {
      [](const Call& call) { call.set_result(permuted(call.tensor(0), call.integers(1))); }};

  // A true view, which follows state as it changes. Its output is not repeated as a returned value.
  table["executorch_prim::et_view.default"] = {
      [](const Call& call) { call.frame().bind(call.id(call.size()), view_with_sizes(call)); }};
}

}  // namespace ptekit
