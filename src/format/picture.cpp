#include "format/picture.h"

#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>

#include <charconv>
#include <climits>
#include <cmath>
#include <memory>

#include "base/error.h"
#include "base/narrow.h"
#include "base/text.h"
#include "format/orientation.h"

namespace ptekit {
namespace {

constexpr std::string_view kPngMagic = "\x89PNG\r\n\x1a\n";
constexpr std::string_view kJpegMagic = "\xff\xd8\xff";
constexpr int kBrightest = 65535;           // pictures are decoded to 16 bits
constexpr int kPerByte = kBrightest / 255;  // what one step of an 8-bit picture becomes

struct PictureLayout {
  int64_t channels = 0;
  int64_t height = 0;
  int64_t width = 0;
  bool channels_last = false;
};

PictureLayout picture_layout(const TensorType& wanted) {
  Shape shape = wanted.shape;
  if (shape.size() == 4 && shape[0] == 1) shape.erase(shape.begin());
  if (shape.size() == 2) shape.insert(shape.begin(), 1);
  const auto are_channels = [](int64_t size) { return size == 1 || size == 3 || size == 4; };
  if (shape.size() == 3) {
    const bool last = are_channels(shape[2]) && (!are_channels(shape[0]) || (shape[0] == 4 && shape[2] != 4));
    if (last) return {shape[2], shape[0], shape[1], true};
    if (are_channels(shape[0])) return {shape[0], shape[1], shape[2], false};
  }
  bad_input("is a picture, but the model's tensor is {}, not one image of 1, 3 or 4 channels; give a .npy",
            to_string(wanted));
}

std::vector<uint16_t> turned_upright(const uint16_t* stored, int64_t width, int64_t height, Orientation orientation) {
  std::vector<uint16_t> pixels;
  pixels.reserve(4 * width * height);
  for (int64_t index = 0; index < width * height; ++index) {
    int64_t x = orientation.swaps_axes ? index / height : index % width;
    int64_t y = orientation.swaps_axes ? index % height : index / width;
    if (orientation.mirrors_x) x = width - 1 - x;
    if (orientation.mirrors_y) y = height - 1 - y;
    const uint16_t* pixel = stored + 4 * (y * width + x);
    pixels.insert(pixels.end(), pixel, pixel + 4);
  }
  return pixels;
}

// Bilinear, with the filter widened when it shrinks, as in Pillow and torchvision.
std::vector<uint16_t> resized(const std::vector<uint16_t>& pixels, int64_t width, int64_t height,
                              const PictureLayout& layout, Resize resize) {
  const bool crops = resize == Resize::Crop;
  const int64_t across = crops ? std::clamp<int64_t>(height * layout.width / layout.height, 1, width) : width;
  const int64_t down = crops ? std::clamp<int64_t>(width * layout.height / layout.width, 1, height) : height;
  const uint16_t* corner = &pixels[4 * ((height - down) / 2 * width + (width - across) / 2)];
  std::vector<uint16_t> result(4 * layout.width * layout.height);
  if (stbir_resize_uint16_generic(corner, narrow(across), narrow(down), narrow(8 * width), result.data(),
                                  narrow(layout.width), narrow(layout.height), 0, 4, STBIR_ALPHA_CHANNEL_NONE, 0,
                                  STBIR_EDGE_CLAMP, STBIR_FILTER_TRIANGLE, STBIR_COLORSPACE_LINEAR, nullptr) == 0) {
    throw std::bad_alloc();
  }
  return result;
}

// Red, green, blue and alpha of each pixel of the upright picture.
std::vector<uint16_t> decode_pixels(ByteSpan file, const PictureLayout& layout, const TensorType& wanted,
                                    Resize resize) {
  const int size = static_cast<int>(std::min<size_t>(file.size(), INT_MAX));
  int width = 0;
  int height = 0;
  if (stbi_info_from_memory(file.data(), size, &width, &height, nullptr) == 0) {
    bad_input("the picture cannot be read; it is corrupt, or a rare kind of JPEG that is best saved as PNG");
  }
  const Orientation orientation = read_orientation(file);
  const auto upright_size = [&] {
    return orientation.swaps_axes ? std::pair<int64_t, int64_t>(height, width)
                                  : std::pair<int64_t, int64_t>(width, height);
  };
  const auto [across, down] = upright_size();
  const bool fits = across == layout.width && down == layout.height;
  if (!fits && (resize == Resize::Refuse || layout.width * layout.height == 0)) {
    bad_input(
        "is {}x{} pixels{}, but the model's tensor is {}; resize it to {}x{} as the model's training did, or give "
        "--resize",
        across, down, orientation.swaps_axes ? " once turned by its EXIF orientation" : "", to_string(wanted),
        layout.width, layout.height);
  }
  // The decoder would make up what is missing from a JPEG.
  const size_t last_scan = text_of(file).rfind("\xff\xda");
  if (text_of(file).starts_with(kJpegMagic) && text_of(file).find("\xff\xd9", last_scan) == std::string_view::npos) {
    bad_input("the picture has no end; the file is truncated");
  }
  const std::unique_ptr<stbi_us, decltype(&stbi_image_free)> pixels(
      stbi_load_16_from_memory(file.data(), size, &width, &height, nullptr, 4), stbi_image_free);
  if (!pixels && stbi_failure_reason() != nullptr && stbi_failure_reason() == std::string_view("outofmem"))
    throw std::bad_alloc();
  if (!pixels || upright_size() != std::pair(across, down)) {
    bad_input("the picture cannot be decoded; the file is truncated or corrupt");
  }
  std::vector<uint16_t> upright = turned_upright(pixels.get(), width, height, orientation);
  return fits ? std::move(upright) : resized(upright, across, down, layout, resize);
}

// The luma of ITU-R BT.601, rounded to a step of `step` as Pillow's convert("L") does.
int grey_of(const uint16_t* pixel, int step) {
  const int64_t weighted = int64_t{19595} * pixel[0] + int64_t{38470} * pixel[1] + int64_t{7471} * pixel[2];
  return static_cast<int>((weighted / step + 0x8000) >> 16) * step;
}

std::vector<float> per_channel(const std::vector<double>& values, const char* flag, int64_t channels, float absent) {
  if (values.size() <= 1) return std::vector<float>(channels, values.empty() ? absent : static_cast<float>(values[0]));
  if (std::ssize(values) != channels) {
    bad_input("{} has {} values, but the model's image has {} channel(s); give one value, or one for each", flag,
              values.size(), channels);
  }
  return {values.begin(), values.end()};
}

std::vector<double> parse_channel_values(std::string_view text, const char* flag) {
  std::vector<double> values;
  if (text.empty()) return values;
  for (const std::string& item : split(text, ',')) {
    const std::string number(trim(item));
    const char* end = number.data() + number.size();
    std::from_chars_result read = std::from_chars(number.data(), end, values.emplace_back());
    if (read.ec == std::errc() && *read.ptr == '/') {
      double divisor = 0;
      read = std::from_chars(read.ptr + 1, end, divisor);
      values.back() /= divisor;
    }
    if (read.ec != std::errc() || read.ptr != end || !std::isfinite(values.back())) {
      bad_input("{}: '{}' is not a number; write it as in {} 0.485,0.456,0.406", flag, number, flag);
    }
    if (std::abs(values.back()) > 1 + 1e-6 && std::string_view(flag) == "--mean") {
      bad_input("--mean {} is out of range, as pixels are scaled to 0..1 first; divide --mean and --std by 255",
                number);
    }
  }
  return values;
}

}  // namespace

Normalization parse_normalization(std::string_view mean, std::string_view deviation) {
  Normalization normalization{parse_channel_values(mean, "--mean"), parse_channel_values(deviation, "--std")};
  for (const double value : normalization.deviation) {
    if (static_cast<float>(value) <= 0) bad_input("--std must be above 0, not {}", value);
  }
  return normalization;
}

bool is_picture(ByteSpan file) { return text_of(file).starts_with(kPngMagic) || text_of(file).starts_with(kJpegMagic); }

Array decode_picture(ByteSpan file, const TensorType& wanted, const Normalization& normalization, Resize resize) {
  if (!is_picture(file)) bad_input("is neither a PNG nor a JPEG picture, whatever its name; convert it to one");
  const bool takes_bytes = wanted.dtype == DType::UInt8;
  if (!takes_bytes && wanted.dtype != DType::Float32) {
    bad_input(
        "is a picture, which feeds float32 or uint8, or integers with a scale, but the model's tensor is {}; give a "
        ".npy of its values",
        to_string(wanted));
  }
  if (takes_bytes && !normalization.empty()) {
    bad_input("the model's tensor is {} and takes the pixels as they are; leave out --mean and --std",
              to_string(wanted));
  }
  const PictureLayout layout = picture_layout(wanted);
  const std::vector<float> mean = per_channel(normalization.mean, "--mean", layout.channels, 0);
  const std::vector<float> deviation = per_channel(normalization.deviation, "--std", layout.channels, 1);
  const std::vector<uint16_t> pixels = decode_pixels(file, layout, wanted, resize);
  const int step = stbi_is_16_bit_from_memory(file.data(), static_cast<int>(file.size())) != 0 ? 1 : kPerByte;

  Array array{contiguous_type(wanted.dtype, wanted.shape), {}};
  const int64_t area = layout.height * layout.width;
  for (int64_t index = 0; index < area * layout.channels; ++index) {
    const int64_t channel = layout.channels_last ? index % layout.channels : index / area;
    const uint16_t* pixel = &pixels[4 * (layout.channels_last ? index / layout.channels : index % area)];
    const int level = layout.channels == 1 ? grey_of(pixel, step) : pixel[channel];
    if (takes_bytes) {
      array.data.push_back(static_cast<uint8_t>((level + kPerByte / 2) / kPerByte));
    } else {
      append_value(array.data, (static_cast<float>(level) / kBrightest - mean[channel]) / deviation[channel]);
    }
  }
  return reordered(array, wanted.dim_order);
}

}  // namespace ptekit
