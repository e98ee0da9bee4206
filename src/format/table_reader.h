// What the readers of FlatBuffers share. Private to this folder.
//
// The verifier proves that tables, strings and vectors lie inside the buffer. It leaves open that a field is absent,
// that 64-bit elements are misaligned, and that one vector is shared by a million tables. TableReader covers those.
#pragma once

#include <flatbuffers/flatbuffers.h>

#include <string>
#include <vector>

#include "base/error.h"
#include "format/file_limits.h"
#include "graph/tensor.h"

namespace ptekit {

template <class Table>
using TableList = flatbuffers::Vector<flatbuffers::Offset<Table>>;

flatbuffers::Verifier make_verifier(ByteSpan tables);

// The root table, or null if any part of the buffer fails verification.
template <class Root>
const Root* verified_root(ByteSpan tables) {
  flatbuffers::Verifier verifier = make_verifier(tables);
  return verifier.VerifyBuffer<Root>(nullptr) ? flatbuffers::GetRoot<Root>(tables.data()) : nullptr;
}

[[noreturn]] void fail_verification(ByteSpan tables, std::string_view part);

// Returns `index` if it is below `count`. `what` is a singular noun.
size_t checked_index(int64_t index, size_t count, std::string_view what);

template <class T>
size_t length_of(const flatbuffers::Vector<T>* list) {
  return list == nullptr ? 0 : list->size();
}

template <class T>
ByteSpan span_of(const flatbuffers::Vector<T>* list) {
  static_assert(std::is_arithmetic_v<T>);
  return list == nullptr ? ByteSpan() : ByteSpan(list->Data(), list->size() * sizeof(T));
}

// The bytes of a tensor of this type at `offset`.
ByteSpan tensor_data(ByteSpan bytes, uint64_t offset, const TensorType& type);

class TableReader {
 public:
  explicit TableReader(ByteSpan tables) : allowance_(kMaxExpansion * tables.size()) {}

  std::string text(const flatbuffers::String* string);
  std::string name(const flatbuffers::String* string);

  template <class T>
  std::vector<T> numbers(const flatbuffers::Vector<T>* list) {
    return elements_of<T>(bytes(list));
  }

  // For data that stays in the file, but that a report may print or hash once for each reference to it.
  template <class T>
  ByteSpan bytes(const flatbuffers::Vector<T>* list) {
    spend(span_of(list).size());
    return span_of(list);
  }

  // From any table with the fields scalar_type, sizes and dim_order.
  template <class Table>
  TensorType tensor_type(const Table& table) {
    return checked_type(static_cast<int64_t>(table.scalar_type()), numbers(table.sizes()), numbers(table.dim_order()));
  }

  // Converts each table of a list. An error is prefixed with its place, such as "value 7".
  template <class Table, class Convert>
  auto each(const TableList<Table>* list, std::string_view what, Convert convert) {
    const size_t count = length_of(list);
    if (count > kMaxListItems) bad_input("there are {} {}s; the limit is {}", count, what, kMaxListItems);
    spend(count * sizeof(flatbuffers::uoffset_t));
    std::vector<std::invoke_result_t<Convert, const Table&>> items;
    items.reserve(count);
    try {
      while (items.size() < count) items.push_back(convert(*list->Get(items.size())));
    } catch (const Error& error) {
      fail(error.code(), "{} {}: {}", what, items.size(), error.what());
    }
    return items;
  }

  // From tables with the fields offset and size. Files leave `base` at 0 when all their segments are empty.
  template <class Table>
  std::vector<ByteSpan> segments(const TableList<Table>* list, ByteSpan file, uint64_t base) {
    return each(list, "segment", [&](const Table& table) { return segment(file, base, table.offset(), table.size()); });
  }

 private:
  static TensorType checked_type(int64_t code, const std::vector<int32_t>& sizes, DimOrder order);
  static ByteSpan segment(ByteSpan file, uint64_t base, uint64_t offset, uint64_t size);
  void spend(uint64_t size);

  uint64_t allowance_;
};

}  // namespace ptekit
