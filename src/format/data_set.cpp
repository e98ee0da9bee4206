#include "format/data_set.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace ptekit {
namespace {

bool is_same_file(const std::string& first, const std::string& second) {
  std::error_code error;
  return !second.empty() && equivalent(Path(first), Path(second), error);
}

}  // namespace

DataSet::DataSet(DataSetRequest request) : request_(std::move(request)) {
  if (request_.shapes.empty()) bad_input("the model has no tensor among its inputs, so it can take no samples");
  list_sources();
  std::pair<std::string, int> first_sound;
  for (Source& source : sources_) {
    const std::shared_ptr<const CallsInFiles> calls = open(source);
    if (!first_calls_) first_calls_ = calls;
    source.first_sample = size_;
    source.is_joined = request_.joins_recordings && !source.in_folder.empty() && calls->files()[0].is_recording();
    size_ += source.is_joined ? 1 : calls->size();
    for (const Pieces& file : calls->files()) {
      const std::string& name = file.file().name;
      has_pictures_ = has_pictures_ || file.file().kind == TensorFile::Kind::Picture;
      if (remark_.empty() && !file.remark().empty()) remark_ = name + ": " + file.remark();
      if (first_sound.second == 0) first_sound = {name, file.sample_rate()};
      if (file.sample_rate() == 0 || file.sample_rate() == first_sound.second) continue;
      bad_input("{} is sampled at {} Hz, and {} at {} Hz; resample all to the rate of the model's training", name,
                file.sample_rate(), first_sound.first, first_sound.second);
    }
  }
}

void DataSet::list_sources() {
  const PathAndPart labels = split_path_and_part(request_.labels);
  const bool goes_by_input = request_.shapes.size() > 1 && request_.paths.size() > 1;
  for (const std::string& path : request_.paths) {
    std::error_code error;
    const bool is_folder = is_directory(Path(path), error);
    std::vector<std::string> files = is_folder ? tensor_files_in(path) : std::vector{path};
    if (is_folder) std::erase_if(files, [&](const std::string& file) { return is_same_file(file, labels.path); });
    if (files.empty()) bad_input("{}: the folder holds only the labels", printable(path));
    if (!goes_by_input || sources_.empty()) {
      for (const std::string& file : files) {
        sources_.push_back({{file}, is_folder ? Path(file).lexically_relative(path) : Path()});
      }
    } else if (files.size() == sources_.size()) {
      for (size_t i = 0; i < files.size(); ++i) sources_[i].paths.push_back(files[i]);
    } else {
      bad_input("{} has {} file(s), and {} {}; each input needs as many", printable(request_.paths[0]), sources_.size(),
                printable(path), files.size());
    }
  }
}

std::shared_ptr<const CallsInFiles> DataSet::open(const Source& source) const {
  const PathAndPart labels = split_path_and_part(request_.labels);
  std::vector<TensorFile> files;
  for (const std::string& path : source.paths) {
    const bool has_labels = labels.part && is_same_file(split_path_and_part(path).path, labels.path);
    for (TensorFile& file : open_tensor_files({path})) {
      if (has_labels) std::ranges::copy(split(*labels.part, ','), std::back_inserter(file.columns.dropped));
      if (!has_labels || file.key != labels.part) files.push_back(std::move(file));
    }
  }
  if (files.empty() || files.size() % request_.shapes.size() != 0) {
    bad_input("{}: holds {} array(s), and the model has {} input(s); give a path for each input, or a .npz of them all",
              printable(join(source.paths)), files.size(), request_.shapes.size());
  }
  const std::vector<std::optional<Shape>> shapes(request_.shapes.begin(), request_.shapes.end());
  return std::make_shared<const CallsInFiles>(files, shapes, Tail::PaddedIfHalfFull);
}

size_t DataSet::source_of(size_t sample) const {
  return std::ranges::upper_bound(sources_, sample, {}, &Source::first_sample) - sources_.begin() - 1;
}

DataSet::Sample DataSet::Reader::at(size_t sample) {
  const size_t index = set_->source_of(sample);
  const Source& source = set_->sources_[index];
  if (index != source_) calls_ = set_->open(source);
  source_ = index;
  Sample result;
  for (size_t k = 0; k < (source.is_joined ? calls_->size() : 1); ++k) {
    result.calls.push_back(calls_->at(sample - source.first_sample + k));
  }
  result.name = source.is_joined ? printable(source.paths[0]) : result.calls[0][0].name;
  return result;
}

}  // namespace ptekit
