#include "driver/options/tensors.h"

#include <algorithm>

namespace ptekit {

WorkloadRequest TensorOptions::request(const ExportOptions& exporting) const {
  WorkloadRequest request{.input_files = open_tensor_files(inputs), .expected_files = open_tensor_files(expected)};
  const auto pictures = std::ranges::count(request.input_files, TensorFile::Kind::Picture, &TensorFile::kind);
  request.preprocessing = exporting.preprocessing_for(pictures > 0);
  return request;
}

}  // namespace ptekit
