// The files in which users give a model's inputs and expected outputs: .npy, .npz, CSV, WAV, PNG, JPEG, or raw bytes in
// .bin or .raw.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "format/csv.h"
#include "format/picture.h"
#include "graph/tensor.h"

namespace ptekit {

// What a user gave, before it is fitted to a model. Where it holds several tensors, format/pieces.h cuts it.
struct TensorFile {
  enum class Kind {
    Npy,
    Picture,
    Raw,
    Csv,
    Sound,
    Rows,    // a piece of a CSV, as a .npy
    Frames,  // a piece of a sound, as a .npy
  };

  std::string name;  // for messages
  Kind kind = Kind::Raw;
  FileBytes content;
  std::string key;  // of an array that came with all others of its .npz
  CsvColumns columns;
};

// What a file of raw bytes was taken for.
struct RawFile {
  std::string name;
  TensorType type;

  bool operator==(const RawFile&) const = default;
};

// How files become a model's inputs.
struct Preprocessing {
  Normalization normalization;  // of pictures
  Resize resize = Resize::Refuse;
  bool integers_are_real = false;  // and not a quantised input's own

  // Throws BadInput if an option for pictures would do nothing.
  void check_applies(bool has_pictures) const;
};

// "FILE.npz:NAME" is one array, and "FILE.csv:A,B" some columns.
struct PathAndPart {
  std::string path;
  std::optional<std::string> part;
};
PathAndPart split_path_and_part(const std::string& text);

bool is_table_name(const Path& path);

// The files of the kinds above in a folder and below it, in the order of their names, with 2 before 10.
std::vector<std::string> tensor_files_in(const Path& folder);

// A .npz stands for all of its arrays, in the order saved, and a folder for its files.
std::vector<TensorFile> open_tensor_files(const std::vector<std::string>& paths);

// The shape that the file itself states. Raw bytes and pictures leave that to the model.
std::optional<Shape> stated_shape(const TensorFile& file);

// Reads a tensor of exactly this type. Arrays have the shape that PyTorch shows, and raw bytes the wanted dim order.
Array read_tensor(const TensorFile& file, const TensorType& wanted);

// The same, for a path that stands for one tensor.
Array read_tensor(const Path& path, const TensorType& wanted);

struct ModelInput {
  Array array;
  std::optional<int64_t> clipped;  // values outside the quantised range, if the file has real values
  std::string doubt;               // why the file may have been meant otherwise
};

// The same for an input. If it is quantised, it takes real values too.
ModelInput read_input(const TensorFile& file, const TensorType& wanted, const std::optional<Quantization>& quantization,
                      const Preprocessing& preprocessing);

}  // namespace ptekit
