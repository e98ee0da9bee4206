// Adds two dense int8 tensors.
//
// QuantizedAdd rounds up to six times, but comes very close to one weighted sum of its inputs. That sum gives the same
// result unless it lies next to a step of the output, and only those few elements take the long way. The host has
// tried all 65,536 pairs of inputs.
#pragma once

#include "kernels/bytes.h"
#include "kernels/scalar/quantized_binary.h"

namespace ptekit::device::scalar {

struct AddEstimate {
  static constexpr int32_t kFractionBits = 19;
  static constexpr int32_t kDoubt = 1 << 11;  // the offset puts a step of the output in the middle of this

  PTEKIT_INLINE int32_t operator()(int32_t a, int32_t b) const { return a * first + b * second + offset; }
  static PTEKIT_INLINE bool is_in_doubt(int32_t sum) { return (sum & ((1 << kFractionBits) - kDoubt)) == 0; }

  int32_t first;
  int32_t second;
  int32_t offset;
};

struct AddParams {
  Address output;
  Address first;
  Address second;
  int32_t count;
  AddEstimate estimate;
  QuantizedAdd exact;
};

PTEKIT_NOINLINE int32_t add_exactly(const QuantizedAdd& add, const int8_t* a, const int8_t* b) { return add(*a, *b); }

// Saturating to all of int8 is cheaper than clamping to a narrower range.
template <bool kNarrow>
ptekit_status add(const AddParams& params, Memory memory) {
  const auto* first = memory.at<const int8_t>(params.first);
  const auto* second = memory.at<const int8_t>(params.second);
  auto* output = memory.at<int8_t>(params.output);
  const AddEstimate estimate = params.estimate;
  const OutputRange range = params.exact.range;
  for (const int8_t* const end = output + params.count; output != end; ++output) {
    const int32_t sum = estimate(*first++, *second++);
    const int32_t whole = sum >> AddEstimate::kFractionBits;
    if (__builtin_expect(AddEstimate::is_in_doubt(sum), false)) {
      *output = static_cast<int8_t>(add_exactly(params.exact, first - 1, second - 1));
    } else {
      *output = static_cast<int8_t>(kNarrow ? clamp(whole, range.min, range.max) : saturate_to_int8(whole));
    }
  }
  return PTEKIT_OK;
}

}  // namespace ptekit::device::scalar
