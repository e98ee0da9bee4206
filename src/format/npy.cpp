#include "format/npy.h"

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/spool.h"
#include "base/text.h"

namespace ptekit {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";

constexpr std::pair<std::string_view, DType> kNpyTypes[] = {
    {"b1", DType::Bool},   {"i1", DType::Int8},    {"i2", DType::Int16},   {"i4", DType::Int32},
    {"i8", DType::Int64},  {"u1", DType::UInt8},   {"u2", DType::UInt16},  {"u4", DType::UInt32},
    {"u8", DType::UInt64}, {"f2", DType::Float16}, {"f4", DType::Float32}, {"f8", DType::Float64},
};

// The header from the value of `key` onwards.
std::string_view npy_field(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) bad_input("the header has no '{}'; the file is corrupt", key);
  return trim(header.substr(colon + 1));
}

// What stands between the first character of `text` and the next `closer`.
std::string_view enclosed(std::string_view text, char closer) {
  const size_t end = text.find(closer, 1);
  if (end == std::string_view::npos) bad_input("the header is malformed; the file is corrupt");
  return text.substr(1, end - 1);
}

DType parse_npy_type(std::string_view descr) {
  for (const auto& [code, dtype] : kNpyTypes) {
    if (descr.size() == 3 && descr.substr(1) == code) return dtype;
  }
  bad_input("the element type '{}' is not supported; save plain integers, floats or booleans",
            printable(descr.substr(0, 32)));
}

Shape parse_npy_shape(std::string_view field) {
  if (!field.starts_with('(')) bad_input("the header's shape is not a tuple; the file is corrupt");
  Shape shape;
  for (const std::string& item : split(enclosed(field, ')'), ',')) {
    const std::string_view digits = trim(item);
    if (digits.empty()) continue;
    const char* end = digits.data() + digits.size();
    const auto [stop, error] = std::from_chars(&digits.front(), end, shape.emplace_back());
    if (error != std::errc() || stop != end) {
      bad_input("the header's shape has the size '{}'; the file is corrupt", printable(digits.substr(0, 32)));
    }
  }
  element_count(shape);
  return shape;
}

std::string npy_descr(DType dtype) {
  const char byte_order = size_of(dtype) == 1 ? '|' : '<';
  for (const auto& [code, candidate] : kNpyTypes) {
    if (candidate == dtype) return fmt::format("{}{}", byte_order, code);
  }
  const bool is_signed = dtype == DType::QInt8 || dtype == DType::QInt32;
  return fmt::format("{}{}{}", byte_order, is_signed ? 'i' : 'u', size_of(dtype));
}

Array gathered(const StoredArray& stored, const Shape& shape, int64_t offset) {
  const DType dtype = stored.type.dtype;
  const int64_t size = size_of(dtype);
  Array array{contiguous_type(dtype, shape), gather_dense(stored.data.bytes.data() + offset, size, shape,
                                                          stored.type.strides(), contiguous_order(shape.size()))};
  if (stored.is_big_endian) {
    for (auto at = array.data.begin(); at != array.data.end(); at += size) std::reverse(at, at + size);
  }
  if (dtype == DType::Bool) {
    for (uint8_t& flag : array.data) flag = flag != 0 ? 1 : 0;
  }
  return array;
}

}  // namespace

Array StoredArray::rows(int64_t first, int64_t count) const {
  Shape shape = type.shape;
  shape.at(0) = count;
  Array array = gathered(*this, shape, first * type.strides()[0] * size_of(type.dtype));
  release_pages_behind(data, first * (array.data.size() / std::max<int64_t>(count, 1)), array.data.size());
  return array;
}

bool is_npy(ByteSpan file) { return text_of(file).starts_with(kNpyMagic); }

StoredArray open_npy(const FileBytes& content) {
  const ByteSpan file = content.bytes;
  if (!is_npy(file)) bad_input("is not a .npy file; write one with numpy.save");
  const auto version = read_at<uint8_t>(file, 6, "the header");
  if (version < 1 || version > 3) bad_input("has .npy version {}, but only 1 to 3 exist; the file is corrupt", version);
  const size_t start = version == 1 ? 10 : 12;
  const size_t length =
      version == 1 ? read_at<uint16_t>(file, 8, "the header") : read_at<uint32_t>(file, 8, "the header");
  const std::string_view header = text_of(slice(file, start, length, "the header"));

  const std::string_view quoted = npy_field(header, "descr");
  const std::string_view descr =
      quoted.starts_with('\'') || quoted.starts_with('"') ? enclosed(quoted, quoted[0]) : quoted;
  const ByteSpan data = file.subspan(start + length);
  StoredArray array{contiguous_type(parse_npy_type(descr), parse_npy_shape(npy_field(header, "shape"))),
                    {data, content.owner},
                    descr.starts_with('>')};
  if (data.size() != static_cast<uint64_t>(array.type.bytes())) {
    bad_input("{} takes {} bytes, but {} follow the header; the file is truncated or corrupt", to_string(array.type),
              array.type.bytes(), data.size());
  }
  if (npy_field(header, "fortran_order").starts_with("True")) std::ranges::reverse(array.type.dim_order);
  return array;
}

Array decode_npy(ByteSpan file) {
  const StoredArray stored = open_npy({file});
  return gathered(stored, stored.type.shape, 0);
}

Array read_npy(const Path& path) {
  const FileBytes file = read_file(path);
  return concerning(printable(path.string()), [&] { return decode_npy(file.bytes); });
}

Bytes encode_npy(const Array& array) {
  const Shape& shape = array.type.shape;
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                   npy_descr(array.type.dtype), join(shape), shape.size() == 1 ? "," : "");
  constexpr size_t kPrefix = 10;
  header.resize(round_up(kPrefix + header.size() + 1, 64) - kPrefix, ' ');
  header.back() = '\n';

  Bytes file;
  append(file, bytes_of(kNpyMagic));
  append_value(file, uint16_t{1});
  append_value(file, static_cast<uint16_t>(header.size()));
  append(file, bytes_of(header));
  append(file, reordered(array, contiguous_order(shape.size())).data);
  return file;
}

}  // namespace ptekit
