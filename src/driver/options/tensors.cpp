#include "driver/options/tensors.h"

#include <algorithm>

#include "base/error.h"

namespace ptekit {

WorkloadRequest TensorOptions::request() const {
  WorkloadRequest request{.input_files = open_tensor_files(inputs),
                          .expected_files = open_tensor_files(expected),
                          .normalization = parse_normalization(mean, deviation)};
  const bool has_picture = std::ranges::count(request.input_files, TensorFile::Kind::Picture, &TensorFile::kind) > 0;
  if (!request.normalization.empty() && !has_picture) {
    bad_input("--mean and --std apply to a PNG or JPEG, and no --input is one; normalise other tensors yourself");
  }
  return request;
}

}  // namespace ptekit
