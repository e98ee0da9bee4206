// How files become a model's inputs, whether those are run, evaluated or calibrated on.
#pragma once

#include "format/tensor_file.h"

namespace ptekit {

struct PreprocessingOptions {
  std::string mean;
  std::string deviation;
  bool resize = false;
  bool crop = false;
  bool real_values = false;

  Preprocessing parse() const;

  // As they were given, of those for pictures.
  std::vector<std::string> picture_flags() const;
};

}  // namespace ptekit
