// The one elementwise loop. `map<f>` calls a plain function on the elements of strided operands; the function's
// signature gives their number and types. Numbers such as a clamp's bounds are operands with a step of 0.
#pragma once

#include "kernels/element.h"
#include "kernels/loops.h"

namespace ptekit::device {

template <int kOperands>
struct MapParams {
  Address operands[kOperands];  // the output first
  Loops<kOperands> loops;
};

// The result of a function that can fail, which ends the run.
template <class T>
struct Checked {
  T value;
  ptekit_status status = PTEKIT_OK;
};

template <class Result, class... Inputs>
constexpr int operand_count(Result (*)(Inputs...)) {
  return 1 + sizeof...(Inputs);
}

// Takes the type of the parameter that it is passed to.
struct AnyElement {
  const uint8_t* at;

  template <class T>
  PTEKIT_INLINE operator T() const {
    return load_element<T>(at);
  }
};

template <auto kFunction, class... Elements>
PTEKIT_INLINE auto call_on_elements(uint8_t* const* operands, Elements... elements) {
  constexpr int kNext = 1 + sizeof...(Elements);
  if constexpr (kNext == operand_count(kFunction)) {
    return kFunction(elements...);
  } else {
    return call_on_elements<kFunction>(operands, elements..., AnyElement{operands[kNext]});
  }
}

template <class T>
PTEKIT_INLINE ptekit_status store_result(uint8_t* at, T result) {
  store_element(at, result);
  return PTEKIT_OK;
}

template <class T>
PTEKIT_INLINE ptekit_status store_result(uint8_t* at, Checked<T> result) {
  store_element(at, result.value);
  return result.status;
}

// Calls `visit(pointers)` at every position of the loops, until it returns a failure.
template <int kOperands, class Visit>
PTEKIT_INLINE ptekit_status for_each_position(const MapParams<kOperands>& params, Memory memory, Visit visit) {
  uint8_t* starts[kOperands];
  PTEKIT_UNROLL for (int i = 0; i < kOperands; ++i) starts[i] = memory.at<uint8_t>(params.operands[i]);
  const Axis<kOperands> row = params.loops.row;
  Rows<kOperands> rows(params.loops, memory);
  do {
    uint8_t* at[kOperands];
    PTEKIT_UNROLL for (int i = 0; i < kOperands; ++i) at[i] = starts[i];
    int32_t left = row.count;
    do {
      if (const ptekit_status status = visit(at); status != PTEKIT_OK) return status;
      PTEKIT_UNROLL for (int i = 0; i < kOperands; ++i) at[i] += row.steps[i];
    } while (--left != 0);
  } while (rows.next(starts));
  return PTEKIT_OK;
}

namespace scalar {

template <auto kFunction>
ptekit_status map(const MapParams<operand_count(kFunction)>& params, Memory memory) {
  return for_each_position(params, memory,
                           [](uint8_t* const* at) { return store_result(at[0], call_on_elements<kFunction>(at)); });
}

}  // namespace scalar
}  // namespace ptekit::device
