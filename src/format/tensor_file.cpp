#include "format/tensor_file.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "format/fit_tensor.h"
#include "format/npy.h"
#include "format/npz.h"
#include "format/pieces.h"
#include "format/quantized_values.h"
#include "format/sound.h"

namespace ptekit {
namespace {

using TensorKind = TensorFile::Kind;

bool has_extension(const Path& path, std::initializer_list<std::string_view> extensions) {
  return std::ranges::find(extensions, lower_case(path.extension().string())) != extensions.end();
}

std::optional<TensorKind> kind_by_name(const Path& path) {
  if (has_extension(path, {".npy", ".npz"})) return TensorKind::Npy;
  if (has_extension(path, {".bin", ".raw"})) return TensorKind::Raw;
  if (has_extension(path, {".png", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".tiff"})) return TensorKind::Picture;
  if (has_extension(path, {".wav", ".flac"})) return TensorKind::Sound;
  if (has_extension(path, {".csv", ".tsv"})) return TensorKind::Csv;
  return std::nullopt;
}

std::vector<TensorFile> open_tensor_file(const std::string& text) {
  const PathAndPart given = split_path_and_part(text);
  const std::string& path = given.path;
  const FileBytes content = read_file(path);
  const auto as = [&](TensorKind kind) { return std::vector<TensorFile>{{printable(path), kind, content}}; };
  return concerning(printable(path), [&] {
    const std::optional<TensorKind> named = kind_by_name(path);
    if (is_npy(content.bytes) && !given.part) return as(TensorKind::Npy);
    // Raw bytes may begin with anything, short signatures included.
    if (named == TensorKind::Raw) return as(TensorKind::Raw);
    if (named == TensorKind::Csv) {
      std::vector<TensorFile> table = as(TensorKind::Csv);
      if (given.part) table[0].columns = parse_csv_columns(*given.part);
      return table;
    }
    if (is_npz(content.bytes) || has_extension(path, {".npz"})) {
      std::vector<TensorFile> files;
      for (const auto& [name, npy] : open_npz(content, given.part)) {
        files.push_back({printable(fmt::format("{}:{}", path, name)), TensorKind::Npy, npy, given.part ? "" : name});
      }
      return files;
    }
    if (is_picture(content.bytes)) return as(TensorKind::Picture);
    if (is_sound(content.bytes)) return as(TensorKind::Sound);
    if (named) return as(*named);
    bad_input(
        "is not a .npy, .npz, .csv, WAV, PNG or JPEG file; save the values with numpy.save, or name it .bin if it is "
        "raw "
        "bytes");
  });
}

// Sorts as a person counts: each run of digits is padded to one width.
std::string natural_key(std::string_view name) {
  constexpr size_t kWidth = 20;
  std::string key;
  while (!name.empty()) {
    const size_t digits = std::min(name.find_first_not_of("0123456789"), name.size());
    if (digits > 0 && digits < kWidth) key.append(kWidth - digits, '0');
    key += name.substr(0, std::max<size_t>(digits, 1));
    name.remove_prefix(std::max<size_t>(digits, 1));
  }
  return key;
}

Array tensor_from_raw(ByteSpan file, const TensorType& wanted) {
  if (file.size() != static_cast<uint64_t>(wanted.bytes())) {
    bad_input("has {} bytes, but the model's tensor is {}, which takes {}; give that many raw bytes, or a .npy",
              file.size(), to_string(wanted), wanted.bytes());
  }
  return {wanted, Bytes(file.begin(), file.end())};
}

// Of a model that takes 0 to 255, in steps of about 1.
bool takes_pixel_levels(DType dtype, const Quantization& quantization) {
  return dtype == DType::UInt8 || (dtype == DType::Int8 && quantization.scale > 0.5);
}

std::string doubt_about_picture(DType dtype, const Quantization& quantization) {
  const auto [low, high] = real_range(dtype, quantization);
  if (high - low < 1.5 || size_of(dtype) == 2) return "";
  return fmt::format(
      "the model's input spans {:.3g} to {:.3g}, and a picture only 0 to 1; give --mean and --std as in its training, "
      "such as --mean {:.3g} --std {:.3g}",
      low, high, -low / (high - low), 1 / (high - low));
}

ModelInput decode_input(const TensorFile& file, const TensorType& wanted, std::optional<Quantization> quantization,
                        const Preprocessing& how) {
  const ByteSpan bytes = file.content.bytes;
  if (file.kind == TensorKind::Raw) return {tensor_from_raw(bytes, wanted)};
  // Sound is real already, and an int16 input with no scale takes it as PCM.
  if (file.kind == TensorKind::Frames && wanted.dtype == DType::Int16 && !quantization) quantization = {0x1p-15, 0};
  const bool takes_integers = is_quantized(wanted.dtype, quantization);
  const TensorType real{takes_integers ? DType::Float32 : wanted.dtype, wanted.shape, wanted.dim_order};

  ModelInput input;
  if (file.kind != TensorKind::Picture) {
    Array array = decode_npy(bytes);
    if (takes_integers && !is_float(array.type.dtype) && !how.integers_are_real) {
      const bool may_be_real = file.kind == TensorKind::Rows;
      return {fit_tensor(std::move(array), wanted), std::nullopt,
              may_be_real ? "has only whole numbers, which are taken for the model's own integers; if they are to be "
                            "quantised, give --real-values"
                          : ""};
    }
    input.array = fit_tensor(std::move(array), real);
  } else if (quantization && how.normalization.empty() && takes_pixel_levels(wanted.dtype, *quantization)) {
    input.array = decode_picture(bytes, {DType::UInt8, wanted.shape, wanted.dim_order}, {}, how.resize);
    input.array.type = wanted;
    for (uint8_t& level : input.array.data) level -= wanted.dtype == DType::Int8 ? 128 : 0;
    return input;
  } else {
    input.array = decode_picture(bytes, real, how.normalization, how.resize);
    if (quantization && how.normalization.empty()) input.doubt = doubt_about_picture(wanted.dtype, *quantization);
  }
  if (!quantization || real.dtype != DType::Float32) return input;
  input.clipped = count_clipped(input.array, wanted.dtype, *quantization);
  if (takes_integers) input.array = quantized(input.array, wanted.dtype, *quantization);
  return input;
}

}  // namespace

void Preprocessing::check_applies(bool has_pictures) const {
  if (has_pictures) return;
  if (!normalization.empty()) {
    bad_input("--mean and --std apply to a PNG or JPEG, and no input is one; normalise other tensors yourself");
  }
  if (resize != Resize::Refuse) bad_input("--resize and --crop apply to a PNG or JPEG, and no input is one");
}

bool is_table_name(const Path& path) { return kind_by_name(path) == TensorKind::Csv; }

PathAndPart split_path_and_part(const std::string& text) {
  std::error_code error;
  for (size_t at = text.find(':'); at != std::string::npos && !exists(Path(text), error); at = text.find(':', at + 1)) {
    if (has_extension(text.substr(0, at), {".npz", ".csv", ".tsv"})) return {text.substr(0, at), text.substr(at + 1)};
  }
  return {text};
}

std::vector<std::string> tensor_files_in(const Path& folder) {
  namespace fs = std::filesystem;
  std::vector<std::pair<std::string, std::string>> found;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink), end;
       entry != end; ++entry) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.') || name == "__MACOSX") {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory() && kind_by_name(name)) {
      found.emplace_back(natural_key(entry->path().lexically_relative(folder).string()), entry->path());
    }
  }
  if (found.empty())
    bad_input("{}: the folder has no .npy, .npz, .csv, WAV, PNG, JPEG or .bin file", printable(folder.string()));
  std::ranges::sort(found);
  std::vector<std::string> paths;
  paths.reserve(found.size());
  for (auto& [key, path] : found) paths.push_back(std::move(path));
  return paths;
}

std::vector<TensorFile> open_tensor_files(const std::vector<std::string>& paths) {
  std::vector<TensorFile> files;
  for (const std::string& path : paths) {
    std::error_code error;
    for (const std::string& file : is_directory(Path(path), error) ? tensor_files_in(path) : std::vector{path}) {
      std::ranges::move(open_tensor_file(file), std::back_inserter(files));
    }
  }
  return files;
}

std::optional<Shape> stated_shape(const TensorFile& file) {
  if (file.kind != TensorKind::Npy) return std::nullopt;
  return concerning(file.name, [&] { return open_npy(file.content).type.shape; });
}

ModelInput read_input(const TensorFile& file, const TensorType& wanted, const std::optional<Quantization>& quantization,
                      const Preprocessing& preprocessing) {
  TensorFile piece = file;
  if (file.kind == TensorKind::Csv || file.kind == TensorKind::Sound) {
    const Pieces pieces(file, wanted.shape);
    if (pieces.size() != 1) bad_input("{}: holds {} tensors where one is needed", file.name, pieces.size());
    piece = pieces.at(0);
  }
  return concerning(file.name, [&] { return decode_input(piece, wanted, quantization, preprocessing); });
}

Array read_tensor(const TensorFile& file, const TensorType& wanted) { return read_input(file, wanted, {}, {}).array; }

Array read_tensor(const Path& path, const TensorType& wanted) {
  const std::vector<TensorFile> files = open_tensor_file(path);
  if (files.size() != 1) {
    bad_input("{}: holds {} arrays where one is needed; choose one, as in {}", printable(path.string()), files.size(),
              files[0].name);
  }
  return read_tensor(files[0], wanted);
}

}  // namespace ptekit
