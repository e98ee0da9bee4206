// Feature maps: an operation's inputs (IFM and IFM2) and its output (OFM), as they lie in memory.
//
// A map is cut into up to four tiles, each with its own base, so that it can wrap around a rolling buffer. In a tile
// the channels are either contiguous (NHWC) or in bricks of 16 (NHCWB16). On the U85 a map can also be one of the
// chaining buffers inside the NPU, and then its region's number is the buffer's.
#pragma once

#include "npu/machine.h"

namespace ptekit::npu {

enum class Map : uint8_t { Ifm, Ifm2, Ofm };

struct ElementType {
  int bits = 8;
  bool is_signed = true;

  int64_t lowest() const { return is_signed ? -highest() - 1 : 0; }
  int64_t highest() const { return static_cast<int64_t>(~uint64_t{0} >> (64 - bits + (is_signed ? 1 : 0))); }

  // The value of the low bits.
  int64_t wrap(int64_t value) const { return is_signed ? sign_extend(value, bits) : value & highest(); }
  // Zero points and limits are 16 bits wide, and signed if the elements are.
  int64_t widen(int parameter) const { return ElementType{16, is_signed}.wrap(parameter); }
};

ElementType element_type(const Machine& machine, Map map);
int64_t zero_point(const Machine& machine, Map map);
Extent output_extent(const Machine& machine);

// The values less their zero point.
Volume read_input(Machine& machine, Map map, Extent extent);

// Keeps the low bits of each value.
void write_output(Machine& machine, Volume values);

}  // namespace ptekit::npu
