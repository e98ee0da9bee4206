// Accounts for every byte of a file.
#pragma once

#include "format/model_file.h"

namespace ptekit {

// A byte that several parts claim goes to the first in this order.
enum class FilePart {
  Header,
  Constants,
  InitialState,
  DuplicateConstants,  // used, but equal to an earlier constant
  NpuWeights,
  NpuCommands,
  DelegateBlobs,
  NamedData,
  UnreferencedConstants,  // no instruction reads them
  TestCases,
  Tables,
  UnreferencedSegments,
  Padding,
  BundleTables,
  Trailing,  // after all that the file declares
};

// As in JSON, such as "unreferenced_constants".
std::string_view name_of(FilePart part);

struct PartSize {
  FilePart part = FilePart::Header;
  uint64_t bytes = 0;
};

// A constant, an initial value or an entry of the named data.
struct StoredItem {
  std::string label;               // "forward %3", or the key
  std::string name;                // the parameter's name in PyTorch, if known
  std::optional<TensorType> type;  // absent for a blob, and for bytes that no tensor describes
  ByteSpan data;
  FilePart part = FilePart::Constants;
  std::string duplicate_of;  // a label
};

struct FileSize {
  uint64_t total = 0;
  std::vector<PartSize> parts;    // largest first; they add up to the total
  std::vector<StoredItem> items;  // largest first
};

FileSize measure_file(const ModelFile& file);

}  // namespace ptekit
