#include "format/table_reader.h"

#include <algorithm>

#include "base/text.h"

namespace ptekit {

flatbuffers::Verifier make_verifier(ByteSpan tables) {
  constexpr flatbuffers::uoffset_t kMaxDepth = 64;
  const size_t size = std::min<size_t>(tables.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1);
  // A table and the offset to it take eight bytes, so this many visits are only reached through shared tables.
  const auto max_tables = static_cast<flatbuffers::uoffset_t>(size / 4);
  return {tables.data(), size, kMaxDepth, max_tables};
}

void fail_verification(ByteSpan tables, std::string_view part) {
  bad_input(
      "{} does not lie within the {} bytes of tables; the file is truncated or corrupt, so copy or export it again",
      part, with_commas(tables.size()));
}

size_t checked_index(int64_t index, size_t count, std::string_view what) {
  if (index < 0 || static_cast<uint64_t>(index) >= count) {
    bad_input("refers to {} {}, but there are {}; the file is corrupt", what, index, count);
  }
  return index;
}

ByteSpan tensor_data(ByteSpan bytes, uint64_t offset, const TensorType& type) {
  return slice(bytes, offset, type.bytes(), "its data");
}

std::string TableReader::text(const flatbuffers::String* string) {
  if (string == nullptr) return {};
  spend(string->size());
  return string->str();
}

std::string TableReader::name(const flatbuffers::String* string) {
  if (string != nullptr && string->size() > kMaxNameBytes) {
    bad_input("a name has {} bytes; the limit is {}", string->size(), kMaxNameBytes);
  }
  return text(string);
}

TensorType TableReader::checked_type(int64_t code, const std::vector<int32_t>& sizes, DimOrder order) {
  const std::optional<DType> dtype = dtype_from_code(code);
  if (!dtype) bad_input("the element type {} is unknown; the file is corrupt, or newer than this ptekit", code);
  const Shape shape(sizes.begin(), sizes.end());
  element_count(shape);
  if (order.empty()) return contiguous_type(*dtype, shape);
  if (order.size() != shape.size()) {
    bad_input("the shape {} has a dim order of {} axes; the file is corrupt", to_string(shape), order.size());
  }
  if (!std::ranges::is_permutation(order, contiguous_order(shape.size()))) {
    bad_input("the dim order [{}] does not name each axis once; the file is corrupt", join(order));
  }
  return {*dtype, shape, std::move(order)};
}

ByteSpan TableReader::segment(ByteSpan file, uint64_t base, uint64_t offset, uint64_t size) {
  if (size == 0) return {};
  if (base == 0) bad_input("has {} bytes, but no header says where segments start; the file is corrupt", size);
  return slice(file, offset > UINT64_MAX - base ? UINT64_MAX : base + offset, size, "its data");
}

void TableReader::spend(uint64_t size) {
  if (size > allowance_) {
    bad_input("shared tables expand to more than {} times their size; the file is corrupt", kMaxExpansion);
  }
  allowance_ -= size;
}

}  // namespace ptekit
