// Cuts a file that holds several tensors into them: a stack along its first axis, a table into rows, and a recording
// into windows that do not overlap.
#pragma once

#include "format/tensor_file.h"

namespace ptekit {

// What becomes of the end of a sound that does not fill a window.
enum class Tail { Padded, PaddedIfHalfFull };

class Pieces {
 public:
  // An array that is no stack of this shape stays whole, as does any file where there is no shape.
  Pieces(TensorFile file, const std::optional<Shape>& shape, Tail tail = Tail::Padded);

  size_t size() const { return count_; }
  TensorFile at(size_t index) const;

  const TensorFile& file() const { return file_; }
  bool is_recording() const { return is_recording_; }
  int sample_rate() const { return sample_rate_; }       // 0 unless it is sound
  const std::string& remark() const { return remark_; }  // on an end that was padded or left out

 private:
  void cut_stack();
  void cut_table();
  void cut_sound(Tail tail);
  bool take_as_recording();

  TensorFile file_;
  Shape shape_;
  std::optional<StoredArray> rows_;  // unless the file stays whole
  size_t count_ = 1;
  int64_t window_ = 1;  // rows in a piece
  bool is_recording_ = false;
  bool is_transposed_ = false;  // the tensor has the channels before the time
  bool is_whole_ = false;       // a table of whole numbers
  int sample_rate_ = 0;
  std::string remark_;
};

// The calls that some files hold, where they take turns to feed each of a model's inputs.
class CallsInFiles {
 public:
  // The number of files is a multiple of that of the shapes.
  CallsInFiles(const std::vector<TensorFile>& files, const std::vector<std::optional<Shape>>& shapes,
               Tail tail = Tail::Padded);

  size_t size() const { return ends_.empty() ? 0 : ends_.back(); }
  std::vector<TensorFile> at(size_t call) const;
  const std::vector<Pieces>& files() const { return files_; }

 private:
  size_t inputs_;
  std::vector<Pieces> files_;
  std::vector<size_t> ends_;  // of each turn's calls
};

}  // namespace ptekit
