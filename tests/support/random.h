// Seeded random values that are the same with every standard library.
#pragma once

#include <random>

#include "graph/tensor.h"

namespace ptekit::testing {

class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  // Both ends included.
  int64_t between(int64_t low, int64_t high) { return low + static_cast<int64_t>(engine_() % (high - low + 1)); }
  bool one_in(int64_t chances) { return between(1, chances) == 1; }
  double real(double low, double high) { return low + (high - low) * static_cast<double>(engine_() >> 11) * 0x1p-53; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, std::ssize(choices) - 1)];
  }

  Array bytes(const TensorType& type) {
    Array array{type, Bytes(type.bytes())};
    for (uint8_t& byte : array.data) byte = engine_();
    return array;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace ptekit::testing
