// A .ptd holds tensors and blobs by name, for programs that were exported without them. Like a .pte, it is a FlatBuffer
// with a header after the identifier, followed by segments.
#include "base/text.h"
#include "early_ptd_generated.h"
#include "format/readers.h"
#include "format/table_reader.h"
#include "ptd_generated.h"

namespace ptekit {
namespace {

struct PtdHeader {
  char tag[4];
  uint32_t size;
  uint64_t tables_offset;
  uint64_t tables_size;
  uint64_t segment_base;
  uint64_t segments_size;
};

// The early form has a number, the alignment, where the later one has an offset, and its segments in a further field.
const wire::early_ptd::FlatTensor* early_root(ByteSpan tables) {
  const auto* root = verified_root<wire::early_ptd::FlatTensor>(tables);
  return root != nullptr && root->segments() != nullptr && std::has_single_bit(root->tensor_alignment()) ? root
                                                                                                         : nullptr;
}

}  // namespace

ModelFile read_ptd(ByteSpan file) {
  const auto header = read_at<PtdHeader>(file, 8, "the extended header");
  if (tag_at(file, 8) != "FH01") {
    bad_input("the extended header at offset 8 is '{}', not 'FH01'; the file is corrupt, or newer than this ptekit",
              printable(tag_at(file, 8)));
  }
  slice(file, header.tables_offset, header.tables_size, "the list of tensors");
  ModelFile model{.kind = FileKind::TensorData, .bytes = file};
  FileLayout& layout = model.layout;
  layout.tables = file.first(header.tables_offset + header.tables_size);
  layout.header = slice(layout.tables, 0, 8 + uint64_t{header.size}, "the extended header");

  TableReader reader(layout.tables);
  const auto segment = [&](const auto& table) {
    return layout.segments[checked_index(table.segment_index(), layout.segments.size(), "segment")];
  };
  const auto read_blob = [&](const auto& table) { return NamedData{reader.name(table.key()), segment(table)}; };
  std::vector<NamedData>& entries = model.program.named_data;

  if (const auto* early = early_root(layout.tables)) {
    layout.segments = reader.segments(early->segments(), file, header.segment_base);
    entries = reader.each(early->tensors(), "tensor", [&](const auto& table) {
      const TensorType type = reader.tensor_type(table);
      return NamedData{reader.name(table.fully_qualified_name()), tensor_data(segment(table), table.offset(), type),
                       type};
    });
    for (NamedData& blob : reader.each(early->named_data(), "named blob", read_blob))
      entries.push_back(std::move(blob));
    return model;
  }

  const auto* root = verified_root<wire::ptd::FlatTensor>(layout.tables);
  if (root == nullptr) fail_verification(layout.tables, "the list of tensors or of segments");
  layout.segments = reader.segments(root->segments(), file, header.segment_base);
  entries = reader.each(root->named_data(), "tensor", [&](const wire::ptd::NamedData& table) {
    NamedData entry = read_blob(table);
    if (table.tensor_layout() != nullptr) {
      entry.type = reader.tensor_type(*table.tensor_layout());
      entry.data = tensor_data(entry.data, 0, *entry.type);
    }
    return entry;
  });
  return model;
}

}  // namespace ptekit
