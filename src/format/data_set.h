// The samples in some files or folders, which are read only when they are needed.
#pragma once

#include <memory>

#include "format/pieces.h"

namespace ptekit {

struct DataSetRequest {
  std::vector<std::string> paths;  // one for each input; for a model with one input, any number
  std::vector<Shape> shapes;       // of the inputs
  std::string labels;              // a file or a column that is not a sample, though it may be among them
  bool joins_recordings = false;   // each recording in a folder is one sample, of several calls
};

class DataSet {
 public:
  // Looks into every file, to count the samples.
  explicit DataSet(DataSetRequest request);

  // The files that feed the inputs together.
  struct Source {
    std::vector<std::string> paths;
    Path in_folder;  // the first, relative to the folder that was named
    size_t first_sample = 0;
    bool is_joined = false;
  };

  struct Sample {
    std::string name;
    std::vector<std::vector<TensorFile>> calls;
  };

  size_t size() const { return size_; }
  const std::vector<Source>& sources() const { return sources_; }
  size_t source_of(size_t sample) const;
  bool has_pictures() const { return has_pictures_; }
  const std::string& remark() const { return remark_; }  // the first that a file gave

  // Keeps the last files open, so each thread has its own.
  class Reader {
   public:
    explicit Reader(const DataSet& set) : set_(&set), calls_(set.first_calls_) {}
    Sample at(size_t sample);

   private:
    const DataSet* set_;
    size_t source_ = 0;
    std::shared_ptr<const CallsInFiles> calls_;
  };

 private:
  void list_sources();
  std::shared_ptr<const CallsInFiles> open(const Source& source) const;

  DataSetRequest request_;
  std::vector<Source> sources_;
  std::shared_ptr<const CallsInFiles> first_calls_;
  size_t size_ = 0;
  bool has_pictures_ = false;
  std::string remark_;
};

}  // namespace ptekit
