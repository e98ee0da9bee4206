// The one reduction. `reduce<f>` starts each output from a given value, and folds its inputs in with
// `total = f(total, input)`.
#pragma once

#include "kernels/scalar/arithmetic.h"

namespace ptekit::device {

struct ReduceParams {
  MapParams<3> kept;  // the output, the input and the starting value, along the axes that remain
  Loops<1> reduced;   // the input, along the others
};

namespace element {

template <class Input>
PTEKIT_INLINE int64_t add_widened(int64_t total, Input x) {
  return add<int64_t>(total, x);
}

PTEKIT_INLINE float add_square(float total, float x) { return total + x * x; }

}  // namespace element

namespace scalar {

template <auto kFunction>
ptekit_status reduce(const ReduceParams& params, Memory memory) {
  using Total = decltype(kFunction({}, {}));
  return for_each_position(params.kept, memory, [&](uint8_t* const* at) {
    auto total = load_element<Total>(at[2]);
    uint8_t* start[] = {at[1]};
    Rows<1> rows(params.reduced, memory);
    do {
      const uint8_t* input = start[0];
      int32_t left = params.reduced.row.count;
      do {
        total = kFunction(total, AnyElement{input});
        input += params.reduced.row.steps[0];
      } while (--left != 0);
    } while (rows.next(start));
    return store_result(at[0], total);
  });
}

}  // namespace scalar
}  // namespace ptekit::device
