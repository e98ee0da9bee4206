// A standard stream is a run of slices. A slice holds weight codes and, if it says so, the length of the run of zeros
// after each. Both are Golomb-Rice numbers: a quotient in unary and a remainder of fixed width. So that hardware can
// decode a dozen at once, the two kinds are interleaved in chunks, and a chunk's remainders come one chunk late.
#include "npu/weight_codes.h"

#include <algorithm>
#include <utility>

#include "npu/faults.h"
#include "npu/volume.h"

namespace ptekit::npu {
namespace {

// Least significant bit first.
class BitReader {
 public:
  explicit BitReader(ByteSpan bytes) : bytes_(bytes) {}

  size_t left() const { return bytes_.size() * 8 - position_; }
  void skip(size_t bits) { position_ += std::min(bits, left()); }
  void skip_to_byte() { position_ = round_up(position_, 8); }

  int take(int bits) {  // up to 16
    if (static_cast<size_t>(bits) > left()) fault("its {} bytes of weights end in the middle of a code", bytes_.size());
    uint32_t window = 0;
    for (size_t at = divide_up(position_ + bits, 8); at > position_ / 8; --at) window = window << 8 | bytes_[at - 1];
    window >>= position_ % 8;
    position_ += bits;
    return static_cast<int>(window & ((1U << bits) - 1));
  }

 private:
  ByteSpan bytes_;
  size_t position_ = 0;
};

// The sign is the lowest bit.
int16_t from_sign_and_magnitude(int code) { return static_cast<int16_t>((code & 1) != 0 ? -(code >> 1) : code >> 1); }

// The lowest codes select the commonest weights. The others stand for themselves, from an offset.
struct Palette {
  int direct_offset = 0;
  int entry_bits = 0;
  std::vector<int> entries;

  static Palette read(BitReader& bits) {
    Palette palette{.direct_offset = bits.take(5)};
    const int size_code = bits.take(5);
    palette.entry_bits = bits.take(3) + 2;
    palette.entries.resize(size_code == 0 ? 0 : size_code + 1);
    for (int& entry : palette.entries) entry = bits.take(palette.entry_bits);
    return palette;
  }

  int plain_code_bits() const { return entries.empty() ? entry_bits : std::bit_width(entries.size() - 1); }

  int16_t weight(int64_t code) const {
    const int64_t value = code < std::ssize(entries) ? entries[code] : code - std::ssize(entries) + direct_offset;
    if (value > 511) fault("its weights hold the code {}, which is wider than nine bits", value);
    return from_sign_and_magnitude(static_cast<int>(value));
  }
};

// The Golomb-Rice numbers of one kind in one slice, as they arrive.
struct RiceNumbers {
  size_t count = 0;
  int remainder_bits = 0;
  std::vector<int64_t> numbers;  // those from `complete` on are still only quotients
  size_t complete = 0;
  int64_t quotient = 0;  // unary digits carry over from chunk to chunk

  bool wants_more() const { return numbers.size() < count; }
  void end_quotient() { numbers.push_back(std::exchange(quotient, 0)); }

  void read_remainders(BitReader& bits, size_t end) {
    for (; complete < std::min(end, count); ++complete) {
      numbers[complete] = numbers[complete] << remainder_bits | bits.take(remainder_bits);
    }
  }
};

struct Slice {
  RiceNumbers codes;
  RiceNumbers zero_runs;
  bool is_plain = false;      // codes have no quotients
  bool is_truncated = false;  // quotients stop at two, and need no digit to say so

  // A chunk has the first unary digit of up to twelve codes, and later a second digit for each first that is set.
  void read_code_quotients(BitReader& bits, unsigned first_digits) {
    unsigned second_digits = bits.take(std::popcount(first_digits));
    const int places = is_plain && codes.remainder_bits > 5 ? 8 : 12;
    for (int place = 0; place < places && codes.wants_more(); ++place) {
      int digits = 0;
      if ((first_digits >> place & 1) != 0) {
        digits = 1 + static_cast<int>(second_digits & 1);
        second_digits >>= 1;
      }
      codes.quotient += digits;
      if (digits < 2 || is_truncated) codes.end_quotient();
    }
  }

  void read_run_quotients(BitReader& bits) {
    const int places = zero_runs.remainder_bits < 3 ? 12 : 8;
    const int digits = bits.take(places);
    for (int place = 0; place < places; ++place) {
      if ((digits >> place & 1) != 0) {
        ++zero_runs.quotient;
      } else {
        zero_runs.end_quotient();
      }
    }
  }

  void read_chunks(BitReader& bits) {
    for (bool more = true; more;) {
      const size_t codes_before = codes.numbers.size();
      const size_t runs_before = zero_runs.numbers.size();
      // Whichever kind is ahead waits for the other.
      const bool has_codes = codes.wants_more() && (zero_runs.count == 0 || codes_before < runs_before + 8);
      const bool has_runs = zero_runs.wants_more() && codes_before >= runs_before;
      const int first_digits = has_codes && !is_plain ? bits.take(12) : 0;
      if (has_runs) read_run_quotients(bits);
      if (has_codes) read_code_quotients(bits, first_digits);
      codes.read_remainders(bits, codes_before);
      zero_runs.read_remainders(bits, runs_before);
      more = has_codes || has_runs;
    }
    if (codes.wants_more() || zero_runs.wants_more()) fault("a slice of its weights is incomplete");
  }
};

constexpr int kNoZeroRuns = 6;
constexpr int kEndOfStream = 7;
constexpr int kPlainCodes = 7;

void decode_slice(BitReader& bits, int run_mode, Palette& palette, WeightStream& weights) {
  Slice slice;
  slice.codes.count = bits.take(15) + 1;
  const int code_mode = bits.take(3);
  slice.is_plain = code_mode == kPlainCodes;
  slice.is_truncated = bits.take(1) != 0;
  const bool has_palette = bits.take(1) != 0;
  if (has_palette) palette = Palette::read(bits);
  if ((run_mode > 3 && run_mode != kNoZeroRuns) || code_mode == 6 || palette.entry_bits == 0) {
    fault("its weights have a slice with a bad header");
  }
  slice.codes.remainder_bits = slice.is_plain ? palette.plain_code_bits() : code_mode;
  const bool has_runs = run_mode != kNoZeroRuns;
  const bool opens_with_run = has_runs && has_palette;
  if (has_runs) slice.zero_runs = {slice.codes.count + (opens_with_run ? 1 : 0), run_mode};
  slice.read_chunks(bits);

  auto run = slice.zero_runs.numbers.begin();
  const auto add_zeros = [&] { weights.resize(checked_count(std::ssize(weights) + *run++, "a stream of weights")); };
  if (opens_with_run) add_zeros();
  for (const int64_t code : slice.codes.numbers) {
    weights.push_back(palette.weight(code));
    if (has_runs) add_zeros();
  }
}

}  // namespace

WeightStream decode_standard_weights(ByteSpan bytes) {
  BitReader bits(bytes);
  Palette palette;
  WeightStream weights;
  while (bits.left() >= 3) {
    const int run_mode = bits.take(3);
    if (run_mode == kEndOfStream) {
      bits.skip_to_byte();  // another stream may follow, and padding reads as more ends
    } else {
      decode_slice(bits, run_mode, palette, weights);
    }
  }
  return weights;
}

// A 32-byte header with a table of 16 weights, then either indices of two or four bits, or bytes with an offset.
WeightStream decode_fast_weights(ByteSpan bytes) {
  BitReader bits(bytes);
  const bool is_raw = bits.take(1) != 0;
  const int index_bits = bits.take(1) != 0 ? 2 : 4;
  bits.skip(102);
  const auto offset = static_cast<int8_t>(bits.take(8));
  int16_t table[16];
  for (int16_t& entry : table) entry = from_sign_and_magnitude(bits.take(9));
  WeightStream weights(checked_count(bits.left() / (is_raw ? 8 : index_bits), "a stream of weights"));
  for (int16_t& weight : weights) {
    weight = is_raw ? static_cast<int16_t>(static_cast<int8_t>(bits.take(8)) - offset) : table[bits.take(index_bits)];
  }
  return weights;
}

}  // namespace ptekit::npu
