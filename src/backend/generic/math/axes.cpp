#include "backend/generic/math/axes.h"

#include <algorithm>

#include "base/error.h"
#include "runtime/image.h"

namespace ptekit {

Operand unsqueezed(const Operand& x, size_t axis) {
  if (x.rank() >= kMaxRank) unsupported("it needs a tensor of more than {} axes", kMaxRank);
  Operand view = x;
  view.shape.insert(view.shape.begin() + axis, 1);
  view.strides.insert(view.strides.begin() + axis, axis < x.rank() ? x.strides[axis] * x.shape[axis] : 1);
  return view;
}

Operand without_axes(const Operand& x, const AxisSet& axes) {
  Operand view{x.buffer, x.offset, x.dtype};
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    if (axes[axis]) continue;
    view.shape.push_back(x.shape[axis]);
    view.strides.push_back(x.strides[axis]);
  }
  return view;
}

Operand without_axis(const Operand& x, size_t axis) {
  return without_axes(x, axis_set({static_cast<int64_t>(axis)}, x.rank()));
}

Operand split_axis(const Operand& x, size_t axis, int64_t parts) {
  if (parts < 1 || x.shape[axis] % parts != 0) {
    bad_input("axis {} of {} does not divide into {} parts", axis, to_string(x.shape), parts);
  }
  Operand view = unsqueezed(x, axis);
  view.shape[axis] = parts;
  view.shape[axis + 1] /= parts;
  view.strides[axis] = x.strides[axis] * view.shape[axis + 1];
  element_count(view.shape);
  return view;
}

void expect_walkable(const Operand& x) {
  if (x.bytes() <= device::Address::kMaxOffset) return;
  unsupported("it visits every element of a {} view; the limit is 256 MiB", to_string(x.shape));
}

}  // namespace ptekit
