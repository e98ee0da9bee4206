// PNG and JPEG files as a model's input.
//
// A float input gets what torchvision's ToTensor and Normalize give: pixels scaled to 0..1, less the mean, over the
// standard deviation. A uint8 input gets the pixels themselves.
#pragma once

#include <string_view>

#include "graph/tensor.h"

namespace ptekit {

// Each is empty, or has one value, or has one for each channel.
struct Normalization {
  std::vector<double> mean;
  std::vector<double> deviation;

  bool empty() const { return mean.empty() && deviation.empty(); }
};

// What becomes of a picture of another size. Crop first cuts the largest centred part of the right proportions.
enum class Resize { Refuse, Stretch, Crop };

// From the values of --mean and --std, such as "0.485,0.456,0.406" or "1/255"; either may be empty.
Normalization parse_normalization(std::string_view mean, std::string_view deviation);

bool is_picture(ByteSpan file);

// Applies the EXIF orientation.
Array decode_picture(ByteSpan file, const TensorType& wanted, const Normalization& normalization,
                     Resize resize = Resize::Refuse);

}  // namespace ptekit
