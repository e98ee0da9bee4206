#include "format/pieces.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/spool.h"
#include "base/text.h"
#include "format/sound.h"

namespace ptekit {
namespace {

Shape squeezed(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

Array mixed_to_mono(const Array& frames) {
  const std::vector<float> values = elements_of<float>(frames.data);
  const int64_t channels = frames.type.shape[1];
  Array mono{contiguous_type(DType::Float32, {frames.type.shape[0], 1})};
  for (auto frame = values.begin(); frame != values.end(); frame += channels) {
    append_value(mono.data, std::accumulate(frame, frame + channels, 0.0F) / static_cast<float>(channels));
  }
  return mono;
}

Array as_whole_numbers(const Array& numbers) {
  Array integers{{DType::Int64, numbers.type.shape, numbers.type.dim_order}};
  for (const double value : elements_of<double>(numbers.data)) append_value(integers.data, static_cast<int64_t>(value));
  return integers;
}

}  // namespace

Pieces::Pieces(TensorFile file, const std::optional<Shape>& shape, Tail tail) : file_(std::move(file)) {
  if (!shape || element_count(*shape) == 0) return;
  shape_ = *shape;
  concerning(file_.name, [&] {
    if (file_.kind == TensorFile::Kind::Npy) cut_stack();
    if (file_.kind == TensorFile::Kind::Csv) cut_table();
    if (file_.kind == TensorFile::Kind::Sound) cut_sound(tail);
  });
}

void Pieces::cut_stack() {
  StoredArray array = open_npy(file_.content);
  const Shape& given = array.type.shape;
  if (given.empty() || given[0] == 0 || squeezed({given.begin() + 1, given.end()}) != squeezed(shape_)) return;
  count_ = given[0];
  rows_ = std::move(array);
}

// Whether the tensor is some rows of the file, with the time before or after the channels.
bool Pieces::take_as_recording() {
  Shape axes = squeezed(shape_);
  const int64_t channels = rows_.value().type.shape[1];
  if (axes.size() > 2) return false;
  axes.resize(2, 1);
  is_transposed_ = axes[1] != channels;
  window_ = axes[is_transposed_ ? 1 : 0];
  return is_recording_ = axes[0] == channels || axes[1] == channels;
}

void Pieces::cut_table() {
  const CsvTable table = decode_csv(file_.content, file_.columns);
  const int64_t rows = table.numbers.type.shape[0];
  const int64_t columns = table.numbers.type.shape[1];
  rows_ = table.numbers;
  is_whole_ = table.is_whole;
  if (columns != element_count(shape_) && (!take_as_recording() || rows < window_)) {
    bad_input(
        "has {} row(s) of {} number(s){}, but the model's tensor is {}; give a row of {} for each call, or a row for "
        "each "
        "moment with a column for each channel. FILE.csv:x,y,z reads only those columns",
        rows, columns, table.headings.empty() ? "" : " (" + printable(join(table.headings).substr(0, 120)) + ")",
        to_string(shape_), element_count(shape_));
  }
  count_ = rows / window_;
  if (rows % window_ != 0) {
    remark_ = fmt::format("the last {} row(s) do not fill a call of {}, and are left out", rows % window_, window_);
  }
}

void Pieces::cut_sound(Tail tail) {
  const Sound sound = decode_sound(file_.content);
  const int64_t frames = sound.frames.type.shape[0];
  rows_ = sound.frames;
  sample_rate_ = sound.rate;
  if (squeezed(shape_).size() <= 1) {
    window_ = element_count(shape_);
    is_recording_ = true;
  } else if (!take_as_recording()) {
    bad_input(
        "is sound with {} channel(s), but the model's tensor is {}; if it takes features such as MFCCs, give those as "
        "a "
        ".npy",
        sound.frames.type.shape[1], to_string(shape_));
  }
  count_ = tail == Tail::Padded ? divide_up(frames, window_) : std::max<int64_t>((frames + window_ / 2) / window_, 1);
  if (const int64_t missing = static_cast<int64_t>(count_) * window_ - frames; missing > 0 && tail == Tail::Padded) {
    remark_ = fmt::format("the last call is padded with {} frame(s) of silence, to {}", missing, window_);
  }
}

TensorFile Pieces::at(size_t index) const {
  if (!rows_) return file_;
  const int64_t first = static_cast<int64_t>(index) * window_;
  Array piece = rows_->rows(first, std::min(window_, rows_->type.shape[0] - first));
  TensorFile::Kind kind = file_.kind;
  if (kind == TensorFile::Kind::Sound) {
    kind = TensorFile::Kind::Frames;
    if (window_ == element_count(shape_)) piece = mixed_to_mono(piece);
    piece.type.shape[0] = window_;
    piece.data.resize(piece.type.bytes());
  } else if (kind == TensorFile::Kind::Csv) {
    kind = TensorFile::Kind::Rows;
    if (is_whole_) piece = as_whole_numbers(piece);
  }
  if (is_transposed_) piece = reordered(piece, {1, 0});
  piece.type = contiguous_type(piece.type.dtype, shape_);
  return {count_ > 1 ? fmt::format("{}[{}]", file_.name, index) : file_.name, kind, own_bytes(encode_npy(piece))};
}

CallsInFiles::CallsInFiles(const std::vector<TensorFile>& files, const std::vector<std::optional<Shape>>& shapes,
                           Tail tail)
    : inputs_(shapes.size()) {
  uint64_t bytes = 0;
  for (size_t i = 0; i < files.size(); ++i) {
    files_.emplace_back(files[i], shapes[i % inputs_], tail);
    release_pages_behind(files[i].content, bytes, files[i].content.bytes.size());
    bytes += files[i].content.bytes.size();
    const Pieces& first = files_[i - i % inputs_];
    if (i % inputs_ == 0) ends_.push_back(size() + first.size());
    if (files_[i].size() == first.size()) continue;
    bad_input("{} holds {} call(s), and {} {}; each of a model's tensors needs the same number, in its own shape",
              first.file().name, first.size(), files[i].name, files_[i].size());
  }
}

std::vector<TensorFile> CallsInFiles::at(size_t call) const {
  const size_t turn = std::ranges::upper_bound(ends_, call) - ends_.begin();
  std::vector<TensorFile> pieces;
  for (size_t i = 0; i < inputs_; ++i) {
    const Pieces& file = files_.at(turn * inputs_ + i);
    const uint64_t bytes = file.file().content.bytes.size() / file.size();
    release_pages_behind(file.file().content, call * bytes, bytes);
    pieces.push_back(file.at(call - (ends_[turn] - file.size())));
  }
  return pieces;
}

}  // namespace ptekit
