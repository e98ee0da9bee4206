// Tables, sound, stacks and pictures as a model's inputs. See tests/format/tensors/make.py for the saved files.
#include <gmock/gmock.h>

#include "format/data_set.h"
#include "format/quantized_values.h"
#include "support/errors.h"
#include "support/paths.h"

namespace ptekit::testing {
namespace {

using Tensors = std::vector<std::vector<double>>;
using ::testing::HasSubstr;

class InputFiles : public ::testing::Test {
 protected:
  static std::string saved(const std::string& name) { return source_path("tests/format/tensors/" + name); }

  std::string written(const std::string& name, std::string_view text) const {
    write_file(folder_.path() / name, bytes_of(text));
    return folder_.path() / name;
  }

  static Tensors tensors_in(const std::string& path, const Shape& shape, DType dtype = DType::Float32) {
    const CallsInFiles calls(open_tensor_files({path}), {shape});
    Tensors tensors;
    for (size_t k = 0; k < calls.size(); ++k)
      tensors.push_back(real_values(read_tensor(calls.at(k)[0], contiguous_type(dtype, shape))));
    return tensors;
  }

  static ModelInput quantized_input(const std::string& path, const Shape& shape, Quantization scale,
                                    const Preprocessing& how = {}) {
    return read_input(open_tensor_files({path}).at(0), contiguous_type(DType::Int8, shape), scale, how);
  }

  const TemporaryFolder folder_;
};

TEST_F(InputFiles, ATableIsTheSameHoweverItWasSaved) {
  EXPECT_EQ(tensors_in(saved("table.csv"), {1, 3}), (Tensors{{1.5, 2, 3}, {4, 5, 6}}));
  for (const char* text :
       {"1.5,-2\n3,40\n", "\uFEFFx,y\r\n1.5,-2\r\n3,40", "x;y\n1,5;-2\n3;40\n", "1.5\t-2\r3\t40\r",
        "Run 7\n\nx,y,\nm/s,m/s,\n 1.5 , -2,\n,,\n+3,4e1,\n\n", "\"x\",\"y\"\n\"1,5\",\"-2\"\n\"3\",\"40\"\n",
        ",0,1\n0,1.5,-2\n1,3,40\n", ",x,y\n0,1.5,\u22122\n1,3,40\n", "# x,y\n1.5,-2\n3,40\n"}) {
    EXPECT_EQ(tensors_in(written("t.csv", text), {1, 2}), (Tensors{{1.5, -2}, {3, 40}})) << text;
  }
}

TEST_F(InputFiles, ATableThatIsInDoubtIsRefusedWithItsRow) {
  for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
           {"x,y\r\n1,2\r\n3,\r\n", "row 3, column 2 is empty"},
           {"1,2\n3,four\n", "row 2, column 2 is 'four'"},
           {"1,2\n#N/A,4\n", "row 2, column 1 is '#N/A'"},
           {"1,2\nNaN,4\n", "row 2, column 1 is 'NaN'"},
           {"1,2\n3,4,5\n", "row 2 has 3 cells"},
           {"\"1,234\",2\n", "'1,234' in row 1 may be a fraction or thousands"},
           {"1,5;2\n3.25;4\n", "has both '3.25' in row 2 and '1,5' in row 1"},
           {"t,x,y\n0,1,2\n", "3 number(s) (t, x, y)"},
           {"x,y\n", "holds no numbers"},
           {std::string("1\0,\0002\0", 6), "UTF-16"}}) {
    const std::string path = written("t.csv", text);
    EXPECT_TRUE(fails_with(ExitCode::BadInput, words, [&] { tensors_in(path, {1, 2}); }));
  }
}

TEST_F(InputFiles, ALongTableIsWindowsOfItsChosenColumns) {
  const std::string path =
      written("t.csv", "time,X,y\n9:00,1,2\n9:01,3,4\n9:02,5,6\n9:03,7,8\n9:04,9,10\n9:05,11,12\n9:06,0,0\n");
  EXPECT_EQ(tensors_in(path + ":x,y", {1, 3, 1, 2}), (Tensors{{1, 2, 3, 4, 5, 6}, {7, 8, 9, 10, 11, 12}}));
  EXPECT_EQ(tensors_in(path + ":-time", {1, 2, 3}), (Tensors{{1, 3, 5, 2, 4, 6}, {7, 9, 11, 8, 10, 12}}));
  EXPECT_EQ(tensors_in(path + ":3", {4}), (Tensors{{2, 4, 6, 8}}));
  EXPECT_THAT(Pieces(open_tensor_files({path + ":3"})[0], Shape{4}).remark(), HasSubstr("the last 3 row(s)"));
}

TEST_F(InputFiles, SoundIsCutIntoCallsAndPadded) {
  EXPECT_EQ(tensors_in(saved("mono.wav"), {1, 5}, DType::Int16),
            (Tensors{{0, 1024, 2048, 3072, 4096}, {5120, 6144, 7168, 8192, 0}}));
  EXPECT_EQ(tensors_in(saved("mono.wav"), {1, 1, 2})[1], (std::vector{2 / 32.0, 3 / 32.0}));
  EXPECT_EQ(tensors_in(saved("stereo.wav"), {1, 2})[0], (std::vector{0.5 / 32, 2.5 / 32}));
  EXPECT_EQ(tensors_in(saved("stereo.wav"), {1, 2, 3}, DType::Int16)[0],
            (std::vector<double>{0, 2048, 4096, 1024, 3072, 5120}));
  EXPECT_EQ(DataSet({{saved("mono.wav")}, {{8}}}).size(), 1);
  EXPECT_TRUE(fails_with(ExitCode::BadInput, "MFCC", [] { tensors_in(saved("mono.wav"), {1, 49, 10}); }));
  EXPECT_TRUE(
      fails_with(ExitCode::BadInput, "16000 Hz", [] { DataSet({{saved("mono.wav"), saved("stereo.wav")}, {{8}}}); }));
  EXPECT_TRUE(
      fails_with(ExitCode::BadInput, "cannot be read as sound", [&] { tensors_in(written("x.wav", "RIFF"), {8}); }));
}

TEST_F(InputFiles, AStackIsItsSlicesInAnyOrderOfBytes) {
  const Tensors slices = tensors_in(saved("no_batch.npy"), {1, 2, 4, 1});
  ASSERT_EQ(slices.size(), 3);
  EXPECT_EQ(slices[2][1], 17.0F / 7);
  EXPECT_EQ(tensors_in(saved("all_at_once.npy"), {2, 4}), slices);
}

TEST_F(InputFiles, AFolderIsItsFilesAsAPersonCountsThem) {
  for (const char* name : {"10.csv", "2.csv", "1.csv"}) written(name, Path(name).stem().string());
  for (const char* name : {"notes.txt", "._1.csv", ".cache/3.csv"}) written(name, "none");
  EXPECT_EQ(tensors_in(folder_.path(), {1}), (Tensors{{1}, {2}, {10}}));
}

TEST_F(InputFiles, AQuantisedInputTakesRealValues) {
  const ModelInput real = quantized_input(written("t.csv", "0.25,0.75,-100,62"), {4}, {0.5, 3});
  EXPECT_EQ(real_values(real.array), (std::vector<double>{3, 5, -128, 127}));
  EXPECT_EQ(real.clipped, 1);

  const std::string whole = written("whole.csv", "1,-2");
  const ModelInput own = quantized_input(whole, {2}, {0.5, 3});
  EXPECT_EQ(real_values(own.array), (std::vector<double>{1, -2}));
  EXPECT_THAT(own.doubt, HasSubstr("--real-values"));
  EXPECT_EQ(real_values(quantized_input(whole, {2}, {0.5, 3}, {.integers_are_real = true}).array),
            (std::vector<double>{5, -1}));
}

TEST_F(InputFiles, AQuantisedInputTakesPictures) {
  const Shape shape = {1, 5, 6, 3};
  const std::vector<double> levels = real_values(read_npy(saved("colour_bytes.npy")), Quantization{1, 128});
  EXPECT_EQ(real_values(quantized_input(saved("colour.png"), shape, {1 / 255.0, -128}).array), levels);
  EXPECT_EQ(real_values(quantized_input(saved("colour.png"), shape, {1, -128}).array), levels);
  EXPECT_EQ(
      real_values(quantized_input(saved("colour.png"), shape, {1, -128}, {parse_normalization("", "1/255")}).array),
      levels);
  EXPECT_THAT(quantized_input(saved("colour.png"), shape, {1 / 128.0, 0}).doubt, HasSubstr("spans -1 to 0.992"));
}

TEST_F(InputFiles, PicturesAreResizedAsPillowDoes) {
  for (const auto& [resize, name] :
       {std::pair(Resize::Stretch, "large_resized.npy"), {Resize::Crop, "large_cropped.npy"}}) {
    const Array pillows = read_npy(saved(name));
    const Array ours =
        read_input(open_tensor_files({saved("large.png")})[0], pillows.type, {}, {.resize = resize}).array;
    EXPECT_THAT(real_values(ours), ::testing::Pointwise(::testing::DoubleNear(2.5 / 255), real_values(pillows)))
        << name;
  }
}

}  // namespace
}  // namespace ptekit::testing
