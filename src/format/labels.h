// The right answers for a data set: a class for each sample, or the values that the model should give.
#pragma once

#include "format/data_set.h"

namespace ptekit {

struct LabelRequest {
  std::string path;                  // empty for the names of the samples' folders
  std::vector<std::string> classes;  // in the order of the model's outputs; empty for that of the alphabet
  int64_t output_size = 0;
  bool output_is_index = false;  // the model gives the class, and not scores
};

// "cat,dog", or a file with a name on each line.
std::vector<std::string> read_class_names(const std::string& text);

// Whether every sample is in a folder of its class.
bool has_class_folders(const DataSet& set);

class Labels {
 public:
  Labels(const DataSet& set, const LabelRequest& request);

  // Their names; none for a regression.
  const std::vector<std::string>& classes() const { return classes_; }

  size_t class_of(size_t sample) const;
  std::vector<double> values_of(size_t sample) const;

 private:
  void read_array(const std::string& path);
  void read_table(const PathAndPart& given);
  void take_names(const std::function<void(const std::function<void(const std::string&)>&)>& for_each_name);
  void check_count(size_t count);
  void find_task();

  const DataSet& set_;
  LabelRequest request_;
  StoredArray rows_;
  bool is_by_source_ = false;  // a row stands for all the samples of a file
  std::vector<std::string> classes_;
};

}  // namespace ptekit
