// Reads ExecuTorch's files: programs (.pte), programs bundled with test cases (.bpte) and tensor data (.ptd).
//
// The kind comes from the bytes, never from the name. Constants and blobs are not copied: they point into the file,
// which the result keeps alive. Whatever is wrong with a file is thrown as a BadInput error.
#pragma once

#include "base/file.h"
#include "graph/program.h"

namespace ptekit {

enum class FileKind { Pte, Bundle, TensorData };

// "pte", "bpte" or "ptd".
std::string_view name_of(FileKind kind);

// Where the parts of a file lie. Parts nest: an old file has its constants inside its tables.
struct FileLayout {
  ByteSpan pte;     // the whole file, or the .pte in a bundle; empty for a .ptd
  ByteSpan header;  // of the .pte or the .ptd
  ByteSpan tables;  // their FlatBuffer, from the start of the header
  std::vector<ByteSpan> segments;
  std::vector<ByteSpan> constant_slots;  // each constant or initial value, used or not, with the padding after it
  std::vector<ByteSpan> case_data;       // the tensors of a bundle's cases
};

struct ModelFile {
  FileKind kind = FileKind::Pte;
  ByteSpan bytes;
  Program program;  // of a .ptd, only named_data
  FileLayout layout;
};

ModelFile read_model_file(const Path& path);
ModelFile read_model_file(const FileBytes& file);

// External tensors are left without data, and a bundle's tensors keep the dim order in which they are stored.
Program read_program(const Path& path);
Program read_program(const FileBytes& file);

// A program that is ready to compile: its external tensors have their data, and its named_data includes that of the
// data files. With no `data_files`, MODEL.ptd or ExecuTorch's default file beside the model is used.
Program load_model(const Path& model, const std::vector<Path>& data_files);

}  // namespace ptekit
