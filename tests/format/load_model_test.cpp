#include "format/model_file.h"
#include "support/errors.h"
#include "support/paths.h"
#include "support/pte_writer.h"

namespace ptekit::testing {
namespace {

class LoadModel : public ::testing::Test {
 protected:
  LoadModel() {
    Method method{.name = "forward", .values = {Tensor{.type = type_, .name = "fc.weight", .external = true}}};
    write_file(model_, encode_program({.methods = {method}}));
  }

  Path write_data(const std::string& file, const NamedData& entry) {
    write_file(folder_.path() / file, encode_tensor_data({entry}));
    return folder_.path() / file;
  }

  uint8_t first_weight(const std::vector<Path>& data) {
    return std::get<Tensor>(load_model(model_, data).methods[0].values[0]).data.value()[0];
  }

  ::testing::AssertionResult refuses(const std::vector<Path>& data, std::string_view words) {
    return fails_with(ExitCode::BadInput, words, [&] { load_model(model_, data); });
  }

  TemporaryFolder folder_;
  Path model_ = folder_.path() / "net.pte";
  TensorType type_ = contiguous_type(DType::Int8, {2, 2});
  Bytes ones_ = Bytes(4, 1);
  Bytes twos_ = Bytes(4, 2);
};

TEST_F(LoadModel, PrefersGivenDataToTheFileBeside) {
  write_data("_default_external_constant.ptd", {"fc.weight", twos_, type_});
  EXPECT_EQ(first_weight({}), 2);
  write_data("net.ptd", {"fc.weight", ones_, type_});
  EXPECT_EQ(first_weight({}), 1);
  EXPECT_EQ(first_weight({write_data("other.ptd", {"fc.weight", twos_, type_})}), 2);
}

TEST_F(LoadModel, NeverGuessesAtAnUnrelatedFile) {
  write_data("other.ptd", {"fc.weight", ones_, type_});
  EXPECT_TRUE(refuses({}, "external tensors are missing: 'fc.weight'"));
}

TEST_F(LoadModel, NamesATensorThatDoesNotMatch) {
  EXPECT_TRUE(refuses({write_data("a.ptd", {"fc.weight", ones_, contiguous_type(DType::Int8, {4})})},
                      "'fc.weight' is int8 [2, 2], but in"));
  EXPECT_TRUE(
      refuses({write_data("b.ptd", {"fc.weight", ones_, TensorType{DType::Int8, {2, 2}, {1, 0}}})}, "dim order"));
  EXPECT_TRUE(refuses({write_data("c.ptd", {"fc.weight", ByteSpan(ones_).first(3)})}, "it is 3 bytes"));
}

TEST_F(LoadModel, RefusesFilesThatContradictEachOther) {
  const Path first = write_data("a.ptd", {"fc.weight", ones_, type_});
  EXPECT_EQ(first_weight({first, first}), 1);
  EXPECT_TRUE(refuses({first, write_data("b.ptd", {"fc.weight", twos_, type_})}, "has other data for 'fc.weight'"));
}

TEST_F(LoadModel, RefusesFilesInTheWrongPlace) {
  EXPECT_TRUE(refuses({model_}, "--data takes a .ptd"));
  model_ = write_data("a.ptd", {"fc.weight", ones_, type_});
  EXPECT_TRUE(refuses({}, "holds only tensors"));
}

TEST_F(LoadModel, AttachesExportedData) {
  const Program program = load_model(model_path("external_f32/external_f32.pte"), {});
  int attached = 0;
  for (const Value& value : program.methods.at(0).values) {
    const auto* tensor = std::get_if<Tensor>(&value);
    if (tensor != nullptr && tensor->external && std::ssize(tensor->data.value()) == tensor->type.bytes()) ++attached;
  }
  EXPECT_EQ(attached, 6);
}

}  // namespace
}  // namespace ptekit::testing
