// The two ways in which weights are compressed. Both hold nine-bit values, from -255 to 255.
#pragma once

#include "base/bytes.h"

namespace ptekit::npu {

using WeightStream = std::vector<int16_t>;

// The standard form, which every Ethos-U reads: palettes, Golomb-Rice codes and runs of zeros.
WeightStream decode_standard_weights(ByteSpan bytes);

// The U85's fast form: codes of a fixed width. Its end is padded, so there can be more values than were encoded.
WeightStream decode_fast_weights(ByteSpan bytes);

}  // namespace ptekit::npu
