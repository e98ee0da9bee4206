#include "analyse/difference.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/program_builder.h"
#include "support/pte_writer.h"
#include "support/sample_programs.h"

namespace ptekit::testing {
namespace {

struct Net {
  int64_t batch = 1;
  std::vector<float> weights = {1, 2, 3, 4};
  int64_t alpha = 1;
  bool swapped = false;
  bool relu_first = false;

  Program program() const {
    const TensorType type = contiguous_type(DType::Float32, {batch, 4});
    ProgramBuilder builder;
    TensorRef x = builder.input(type);
    const TensorRef y = builder.input(type);
    if (relu_first) x = builder.call("aten::relu.out", {x}, type);
    const TensorRef bias = builder.constant(array_of(contiguous_type(DType::Float32, {4}), weights));
    const TensorRef sum = builder.call("aten::add.out", {swapped ? y : x, bias, alpha}, type);
    builder.output(builder.call("aten::sub.out", {sum, swapped ? x : y}, type));
    return builder.program();
  }
};

std::vector<std::string> changes_in(ChangeArea area, const Program& before, const Program& after) {
  std::vector<std::string> lines;
  for (const Change& change : compare_files(read_model_file(own_bytes(encode_program(before))),
                                            read_model_file(own_bytes(encode_program(after))))) {
    if (change.area != area) continue;
    lines.push_back(fmt::format("{}: {}", change.subject,
                                change.detail.empty()
                                    ? change.before.value_or("none") + " -> " + change.after.value_or("none")
                                    : change.detail));
  }
  return lines;
}

std::vector<std::string> changes_in(ChangeArea area, const Net& after) {
  return changes_in(area, Net().program(), after.program());
}

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

TEST(Difference, NoneBetweenEqualFiles) { EXPECT_THAT(changes_in(ChangeArea::Sizes, Net()), IsEmpty()); }

TEST(Difference, InTheInterface) {
  EXPECT_THAT(changes_in(ChangeArea::Interface, {.batch = 2}),
              Contains("forward input 1: float32 [1, 4] -> float32 [2, 4]"));
  Program more = Net().program();
  more.methods.push_back(more.methods[0]);
  more.methods[1].name = "decode";
  EXPECT_THAT(changes_in(ChangeArea::Interface, Net().program(), more), ElementsAre("method decode: none -> present"));
  EXPECT_THAT(changes_in(ChangeArea::Instructions, Net().program(), more), IsEmpty());
}

TEST(Difference, InWeightsSaysHowManyAndHowFar) {
  EXPECT_THAT(changes_in(ChangeArea::Weights, {.weights = {1, 2.5, 3, 2}}),
              ElementsAre("forward aten::add.out #0 argument 1: 2 of 4 values differ, by up to 2"));
}

TEST(Difference, InArgumentsAndWiring) {
  EXPECT_THAT(changes_in(ChangeArea::Instructions, {.alpha = 2}),
              ElementsAre("forward aten::add.out #0 argument 2: 1 -> 2"));
  EXPECT_THAT(changes_in(ChangeArea::Instructions, {.swapped = true}),
              Contains("forward aten::sub.out #0 argument 1: input 1 -> input 0"));
}

TEST(Difference, AnAddedOperatorDoesNotShiftTheRest) {
  EXPECT_THAT(changes_in(ChangeArea::Operators, {.relu_first = true}),
              ElementsAre("forward aten::relu.out: none -> 1 call"));
  EXPECT_EQ(changes_in(ChangeArea::Instructions, {.relu_first = true}).size(), 2U);
  EXPECT_THAT(changes_in(ChangeArea::Weights, {.relu_first = true}), IsEmpty());
}

TEST(Difference, InCompileSpecs) {
  EXPECT_THAT(
      changes_in(ChangeArea::Delegates, ethos_u_program({"--memory-mode=A"}), ethos_u_program({"--memory-mode=B"})),
      Contains("delegate forward/0 memory mode: A -> B"));
}

TEST(Difference, AnyOtherByteStillCounts) {
  Program moved = program_of_every_kind();
  std::get<Tensor>(moved.methods[0].values[13]).allocation->offset = 52;
  EXPECT_THAT(changes_in(ChangeArea::Sizes, program_of_every_kind(), moved),
              ElementsAre(::testing::HasSubstr("file: differs at offset")));
}

}  // namespace
}  // namespace ptekit::testing
