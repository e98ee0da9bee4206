#include "driver/options/preprocessing.h"

namespace ptekit {

Preprocessing PreprocessingOptions::parse() const {
  const Resize fitting = crop ? Resize::Crop : resize ? Resize::Stretch : Resize::Refuse;
  return {parse_normalization(mean, deviation), fitting, real_values};
}

std::vector<std::string> PreprocessingOptions::picture_flags() const {
  std::vector<std::string> flags;
  if (!mean.empty()) flags.push_back("--mean=" + mean);
  if (!deviation.empty()) flags.push_back("--std=" + deviation);
  if (resize) flags.emplace_back("--resize");
  if (crop) flags.emplace_back("--crop");
  return flags;
}

}  // namespace ptekit
