// Reads a .npy, a .npz, a picture or a CSV, and fits it to a model's tensor.
#include "format/npy.h"
#include "format/npz.h"
#include "format/pieces.h"
#include "harness.h"

namespace ptekit::testing {
namespace {

void fit_to(TensorFile::Kind kind, ByteSpan bytes, const TensorType& wanted) {
  allowing_errors([&] {
    const Array fitted = read_tensor(TensorFile{"input", kind, {bytes}}, wanted);
    require(fitted.type == wanted && std::ssize(fitted.data) == wanted.bytes(), "a tensor has the wanted type");
  });
}

void cut_up(TensorFile::Kind kind, ByteSpan bytes, const Shape& shape) {
  allowing_errors([&] {
    const Pieces pieces({"input", kind, {bytes}}, shape);
    const TensorType wanted = contiguous_type(DType::Int8, shape);
    const Array last = read_input(pieces.at(pieces.size() - 1), wanted, Quantization{0.5, 3}, {}).array;
    require(last.type == wanted && std::ssize(last.data) == wanted.bytes(), "a piece has the wanted type");
  });
}

void read_array(ByteSpan bytes) {
  const Array array = decode_npy(bytes);
  require(decode_npy(encode_npy(array)).data == array.data, "a .npy is read back as written");
  for (const DType dtype : {DType::Float32, DType::Int8, DType::Int64, DType::Bool}) {
    fit_to(TensorFile::Kind::Npy, bytes, contiguous_type(dtype, array.type.shape));
  }
  cut_up(TensorFile::Kind::Npy, bytes, {2, 4});
  fit_to(TensorFile::Kind::Npy, bytes, {DType::Float32, {1, 2, 3, 4}, channels_last_order()});
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const ByteSpan input(data, size);
  return allowing_errors([&] {
    if (is_picture(input)) {
      fit_to(TensorFile::Kind::Picture, input, {DType::Float32, {1, 3, 5, 6}, channels_last_order()});
      fit_to(TensorFile::Kind::Picture, input, contiguous_type(DType::UInt8, {1, 1, 5, 6}));
    } else if (is_npz(input)) {
      for (const NpzMember& member : decode_npz(input)) read_array(member.npy);
    } else if (is_npy(input)) {
      read_array(input);
    } else {
      for (const Shape& shape : {Shape{1, 3}, Shape{3, 2}}) cut_up(TensorFile::Kind::Csv, input, shape);
    }
  });
}

}  // namespace ptekit::testing
