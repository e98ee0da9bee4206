#include "format/tensor_file.h"

#include "base/error.h"
#include "base/text.h"
#include "format/npy.h"

namespace ptekit {
namespace {

Array tensor_from_npy(ByteSpan file, const TensorType& wanted) {
  const Array array = decode_npy(file);
  if (array.type.shape != wanted.shape) {
    bad_input("holds {}, but the model's tensor is {}; save it in the shape that PyTorch shows", to_string(array.type),
              to_string(wanted));
  }
  if (array.type.dtype != wanted.dtype) {
    bad_input("holds {}, but the model's tensor is {}; convert it with astype('{}')", to_string(array.type),
              to_string(wanted), name_of(wanted.dtype));
  }
  return reordered(array, wanted.dim_order);
}

Array tensor_from_raw(ByteSpan file, const TensorType& wanted) {
  if (file.size() != static_cast<uint64_t>(wanted.bytes())) {
    bad_input("has {} bytes, but the model's tensor is {}, which takes {}; give that many raw bytes, or a .npy",
              file.size(), to_string(wanted), wanted.bytes());
  }
  return {wanted, Bytes(file.begin(), file.end())};
}

}  // namespace

Array read_tensor(const Path& path, const TensorType& wanted) {
  const FileBytes file = read_file(path);
  return concerning(printable(path.string()), [&] {
    const bool npy = is_npy(file.bytes) || path.extension() == ".npy";
    return npy ? tensor_from_npy(file.bytes, wanted) : tensor_from_raw(file.bytes, wanted);
  });
}

}  // namespace ptekit
