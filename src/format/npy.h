// NumPy's .npy files: a short header, written as a Python dictionary, followed by the elements.
#pragma once

#include "base/file.h"
#include "graph/tensor.h"

namespace ptekit {

bool is_npy(ByteSpan file);

// An array that stays in its file, of which parts are read.
struct StoredArray {
  TensorType type;
  FileBytes data;
  bool is_big_endian = false;

  // `count` slices along the first axis, contiguous.
  Array rows(int64_t first, int64_t count) const;
};

StoredArray open_npy(const FileBytes& content);

// Reads versions 1 to 3, in either byte order and in C or Fortran order. The result is contiguous.
Array decode_npy(ByteSpan file);
Array read_npy(const Path& path);

// Version 1, in C order and in the shape that PyTorch shows. Types that NumPy lacks are written as their raw integers.
Bytes encode_npy(const Array& array);

}  // namespace ptekit
