// The files in tensors/ are written by NumPy and Pillow; see make.py there.
#include <gtest/gtest.h>

#include "format/fit_tensor.h"
#include "format/npy.h"
#include "format/npz.h"
#include "format/tensor_file.h"
#include "support/errors.h"
#include "support/paths.h"

namespace ptekit::testing {
namespace {

std::string saved(const std::string& name) { return source_path("tests/format/tensors/" + name); }

const TensorType kSavedImage = {DType::Float32, {1, 3, 2, 4}, channels_last_order()};
const TensorType kSavedPicture = {DType::Float32, {1, 3, 5, 6}, channels_last_order()};

template <class T>
Array saved_array(DType dtype, const std::vector<T>& values) {
  const ByteSpan bytes = bytes_of(values);
  return {contiguous_type(dtype, {std::ssize(values)}), Bytes(bytes.begin(), bytes.end())};
}

Array fit_to(const Array& array, DType dtype) { return fit_tensor(array, contiguous_type(dtype, array.type.shape)); }

Array read_picture(const std::string& name, const TensorType& wanted, const char* mean = "", const char* spread = "") {
  return read_input(open_tensor_files({saved(name)}).at(0), wanted, {}, {parse_normalization(mean, spread)}).array;
}

TEST(SavedTensors, EverySpellingGivesTheCleanFilesBytes) {
  const Array clean = reordered(read_npy(saved("clean.npy")), channels_last_order());
  ASSERT_EQ(elements_of<float>(clean.data)[1], 8.0F / 7);
  for (const char* name : {"float64.npy", "fortran.npy", "big_endian.npy", "no_batch.npy", "all_at_once.npy",
                           "version2.npy", "version3.npy", "stored.npz", "deflated.npz", "two.npz:y"}) {
    EXPECT_EQ(read_tensor(saved(name), kSavedImage).data, clean.data) << name;
  }
}

TEST(SavedTensors, AnArchiveStandsForItsArraysInTheOrderSaved) {
  const std::vector<TensorFile> files = open_tensor_files({saved("two.npz"), saved("clean.npy")});
  ASSERT_EQ(files.size(), 3U);
  EXPECT_EQ(elements_of<float>(read_tensor(files[0], kSavedImage).data)[1], 8.0F / 7);
  EXPECT_EQ(elements_of<float>(read_tensor(files[1], kSavedImage).data)[1], -8.0F / 7);
  EXPECT_TRUE(
      fails_with(ExitCode::BadInput, "no array 'z', only y, x", [] { open_tensor_files({saved("two.npz:z")}); }));
}

TEST(SavedTensors, ADamagedArchiveIsRefusedOrUnchanged) {
  for (const char* name : {"stored.npz", "deflated.npz"}) {
    const FileBytes file = read_file(saved(name));
    const Bytes npy = decode_npz(file.bytes).at(0).npy;
    for (size_t at = 0; at < file.bytes.size(); ++at) {
      EXPECT_THROW(decode_npz(file.bytes.first(std::min(at, file.bytes.size() - 3))), Error)
          << name << " cut at " << at;
      Bytes damaged(file.bytes.begin(), file.bytes.end());
      damaged[at] ^= 0x41;
      try {
        EXPECT_EQ(decode_npz(damaged).at(0).npy, npy) << name << " changed at " << at;
      } catch (const Error& error) {
        EXPECT_EQ(error.code(), ExitCode::BadInput);
      }
    }
  }
}

TEST(SavedTensors, AnArchiveThatClaimsTooMuchIsRefusedBeforeAnyOfItIsUnpacked) {
  const FileBytes file = read_file(saved("two.npz"));
  Bytes bomb(file.bytes.begin(), file.bytes.end());
  constexpr size_t kChecksum = 16;  // in an entry of the directory
  constexpr size_t kTopByteOfSize = 27;
  bomb[text_of(bomb).find("PK\1\2") + kChecksum] ^= 1;
  EXPECT_TRUE(fails_with(ExitCode::BadInput, "corrupt", [&] { decode_npz(bomb); }));
  bomb[text_of(bomb).rfind("PK\1\2") + kTopByteOfSize] = 0x40;
  EXPECT_TRUE(fails_with(ExitCode::BadInput, "more than 1 GiB", [&] { decode_npz(bomb); }));
}

TEST(SavedTensors, OnlyBinAndRawFilesAreRawBytes) {
  const TemporaryFolder folder;
  const auto read_as = [&](const char* name) {
    write_file(folder.path() / name, bytes_of("1 2\n"));
    return read_tensor(folder.path() / name, contiguous_type(DType::Int8, {4})).data;
  };
  for (const char* name : {"x.bin", "x.RAW"}) EXPECT_EQ(text_of(read_as(name)), "1 2\n");
  for (const char* name : {"x.txt", "x.dat", "x.bin.gz", "x"}) {
    EXPECT_TRUE(fails_with(ExitCode::BadInput, "name it .bin", [&] { read_as(name); })) << name;
  }
}

TEST(SavedTensors, AWrongShapeGetsBothShapesAndTheWayOut) {
  const auto refused = [](const Shape& given, const Shape& wanted, std::string_view words) {
    const Array array{contiguous_type(DType::Int8, given), Bytes(element_count(given))};
    return fails_with(ExitCode::BadInput, words, [&] { fit_tensor(array, contiguous_type(DType::Int8, wanted)); });
  };
  EXPECT_TRUE(refused({1, 2, 4, 3}, {1, 3, 2, 4},
                      "holds int8 [1, 2, 4, 3], but the model's tensor is int8 [1, 3, 2, 4]; the file is NHWC"));
  EXPECT_TRUE(refused({2, 4, 3}, {1, 3, 2, 4}, "moveaxis(x, -1, -3)"));
  EXPECT_TRUE(refused({1, 3, 2, 4}, {1, 2, 4, 3}, "moveaxis(x, -3, -1)"));
  EXPECT_TRUE(refused({24}, {1, 3, 2, 4}, "reshape([1, 3, 2, 4])"));
  EXPECT_TRUE(refused({5, 3, 2, 4}, {1, 3, 2, 4}, "5 samples"));
  EXPECT_TRUE(refused({1, 7}, {1, 8}, "7 elements for 8"));
}

TEST(SavedTensors, ATypeIsConvertedOnlyWithoutLoss) {
  const auto wide = [](int64_t value) { return saved_array<int64_t>(DType::Int64, {1, value}); };
  EXPECT_EQ(elements_of<int8_t>(fit_to(wide(-128), DType::Int8).data), (std::vector<int8_t>{1, -128}));
  EXPECT_EQ(elements_of<float>(fit_to(wide(1 << 24), DType::Float32).data), (std::vector<float>{1, 0x1p24}));
  EXPECT_EQ(fit_to(wide(INT64_MAX), DType::Int64).data, wide(INT64_MAX).data);

  const auto refused = [](const Array& array, DType dtype, std::string_view words) {
    return fails_with(ExitCode::BadInput, words, [&] { fit_to(array, dtype); });
  };
  EXPECT_TRUE(refused(wide(128), DType::Int8, "element 1 is 128"));
  EXPECT_TRUE(refused(wide(-1), DType::UInt64, "element 1 is -1"));
  EXPECT_TRUE(refused(wide(2), DType::Bool, "astype('bool')"));
  EXPECT_TRUE(refused(wide((1 << 24) + 1), DType::Float32, "16777217"));
  EXPECT_TRUE(refused(wide(INT64_MAX), DType::Float64, "would change"));
  EXPECT_TRUE(refused(saved_array<double>(DType::Float64, {1e39}), DType::Float32, "1e+39"));
  EXPECT_TRUE(refused(saved_array<float>(DType::Float32, {1}), DType::Int8,
                      "holds float32 [1], but the model's tensor is int8 [1]; round or quantise"));
}

TEST(SavedPictures, EqualWhatTorchvisionMakesOfThem) {
  EXPECT_EQ(read_picture("colour.png", kSavedPicture, "0.485,0.456,0.406", "0.229, 0.224, 0.225").data,
            read_tensor(saved("colour_normalized.npy"), kSavedPicture).data);
  const TensorType grey = contiguous_type(DType::Float32, {1, 1, 5, 6});
  EXPECT_EQ(read_picture("colour.png", grey).data, read_npy(saved("colour_grey.npy")).data);
  const TensorType bytes = contiguous_type(DType::UInt8, {1, 5, 6, 3});
  EXPECT_EQ(read_picture("colour.png", bytes).data, read_npy(saved("colour_bytes.npy")).data);

  // JPEG decoders round differently.
  const auto ours = elements_of<float>(read_picture("colour.jpg", kSavedPicture).data);
  const auto pillows = elements_of<float>(read_tensor(saved("colour_jpg.npy"), kSavedPicture).data);
  for (size_t index = 0; index < ours.size(); ++index) EXPECT_NEAR(ours[index], pillows[index], 2.01 / 255);
}

TEST(SavedPictures, AreTurnedUprightByTheirExifOrientation) {
  const Array upright = read_picture("colour.png", kSavedPicture);
  for (int tag = 1; tag <= 8; ++tag) {
    EXPECT_EQ(read_picture(fmt::format("orientation{}.png", tag), kSavedPicture).data, upright.data) << tag;
  }
  const auto ours = elements_of<float>(read_picture("orientation6.jpg", kSavedPicture).data);
  const auto pillows = elements_of<float>(read_tensor(saved("orientation6_jpg.npy"), kSavedPicture).data);
  for (size_t index = 0; index < ours.size(); ++index) EXPECT_NEAR(ours[index], pillows[index], 2.01 / 255);
  EXPECT_TRUE(fails_with(ExitCode::BadInput, "is 6x5 pixels once turned",
                         [] { read_picture("orientation6.jpg", contiguous_type(DType::Float32, {3, 6, 5})); }));
}

TEST(SavedPictures, AreRefusedWhereTheyDoNotFit) {
  const auto refused = [](const TensorType& wanted, const char* mean, const char* spread, std::string_view words) {
    return fails_with(ExitCode::BadInput, words, [&] { read_picture("colour.png", wanted, mean, spread); });
  };
  EXPECT_TRUE(refused(kSavedImage, "", "", "is 6x5 pixels, but the model's tensor is float32 [1, 3, 2, 4]"));
  EXPECT_TRUE(refused(contiguous_type(DType::Float32, {90}), "", "", "not one image"));
  EXPECT_TRUE(refused(contiguous_type(DType::Int8, {3, 5, 6}), "", "", "float32 or uint8"));
  EXPECT_TRUE(refused(contiguous_type(DType::UInt8, {3, 5, 6}), "0.5", "", "leave out --mean"));
  EXPECT_TRUE(refused(kSavedPicture, "0.5,0.5", "", "--mean has 2 values"));
  EXPECT_TRUE(refused(kSavedPicture, "127.5", "127.5", "divide --mean and --std by 255"));
  EXPECT_TRUE(refused(kSavedPicture, "", "0", "above 0"));
  EXPECT_TRUE(refused(kSavedPicture, "half", "", "'half' is not a number"));
  for (const char* name : {"colour.png", "colour.jpg"}) {
    const FileBytes file = read_file(saved(name));
    const ByteSpan cut = file.bytes.first(file.bytes.size() - 30);
    EXPECT_TRUE(fails_with(ExitCode::BadInput, "truncated", [&] { decode_picture(cut, kSavedPicture, {}); })) << name;
  }
}

}  // namespace
}  // namespace ptekit::testing
