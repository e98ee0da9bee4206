// Strided copies in which one side is moved by an offset that is data. Offsets are in bytes, and were checked when
// they were computed (see element::advance). The operands are the destination, the source and the offsets.
#pragma once

#include "kernels/scalar/arithmetic.h"

namespace ptekit::device::scalar {

template <class Unit>
ptekit_status take(const MapParams<3>& params, Memory memory) {
  return for_each_position(params, memory, [](uint8_t* const* at) {
    return store_result(at[0], load_element<Unit>(at[1] + load_element<int32_t>(at[2])));
  });
}

template <class Unit>
ptekit_status put(const MapParams<3>& params, Memory memory) {
  return for_each_position(params, memory, [](uint8_t* const* at) {
    return store_result(at[0] + load_element<int32_t>(at[2]), load_element<Unit>(at[1]));
  });
}

template <class T>
ptekit_status put_sum(const MapParams<3>& params, Memory memory) {
  return for_each_position(params, memory, [](uint8_t* const* at) {
    uint8_t* sum = at[0] + load_element<int32_t>(at[2]);
    return store_result(sum, element::add(load_element<T>(sum), load_element<T>(at[1])));
  });
}

}  // namespace ptekit::device::scalar
