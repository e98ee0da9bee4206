// The models here give their input, or the sum of all their inputs, so the right counts can be told by eye.
#include "base/error.h"
#include "e2e/drive.h"
#include "format/npy.h"
#include "support/program_builder.h"
#include "support/pte_writer.h"

namespace ptekit::testing {
namespace {

class EvaluateCommand : public ::testing::Test {
 protected:
  std::string file(const std::string& name, ByteSpan bytes) const {
    write_file(folder_.path() / name, bytes);
    return folder_.path() / name;
  }
  std::string text(const std::string& name, std::string_view content) const { return file(name, bytes_of(content)); }

  std::string floats(const std::string& name, const Shape& shape, const std::vector<float>& values) const {
    return file(name, encode_npy(array_of(contiguous_type(DType::Float32, shape), values)));
  }

  std::string echo(int64_t size) const {
    ProgramBuilder builder;
    builder.output(builder.input(contiguous_type(DType::Float32, {1, size})));
    return file(fmt::format("echo{}.pte", size), encode_program(builder.program()));
  }

  std::string running_sum() const {
    const TensorType type = contiguous_type(DType::Float32, {1, 3});
    ProgramBuilder builder;
    const TensorRef state = builder.state(type, Bytes(type.bytes()));
    const TensorRef sum = builder.call("aten::add.out", {builder.input(type), state, int64_t{1}}, type);
    builder.call_with_values("aten::copy_", {state.id, sum.id, builder.add(false), state.id});
    builder.output(sum);
    return file("sum.pte", encode_program(builder.program()));
  }

  const TemporaryFolder folder_;
  // The answers are 0, 0 by a tie, 2 and 1.
  const std::string samples_ = floats("x.npy", {4, 3}, {9, 0, 0, 1, 1, 0, 0, 1, 2, 1, 2, 0});
  const std::string labels_ = text("y.txt", "0\n1\n2\n2\n");
  const Words usual_ = {"evaluate", echo(3), "--samples", samples_, "--labels", labels_};
};

TEST_F(EvaluateCommand, CountsWithTheFirstOfEqualScoresWinning) {
  const Json report = report_of(usual_);
  EXPECT_EQ(report["target"], "host");
  EXPECT_EQ(report["samples"], 4);
  EXPECT_EQ(report["correct"], 2);
  EXPECT_EQ(report["accuracy"], 0.5);
  EXPECT_EQ(report["top_k"], Json::parse(R"({"k": 2, "correct": 3, "accuracy": 0.75})"));
  EXPECT_EQ(report["confusion"], Json::parse("[[1, 0, 0], [1, 0, 0], [0, 1, 1]]"));
  EXPECT_EQ(report["classes"][2]["recall"], 0.5);
  EXPECT_EQ(report_of(usual_ + Words{"--target=cortex-m4"} + in_shared_root())["confusion"], report["confusion"]);
}

TEST_F(EvaluateCommand, StateIsResetUnlessItStreams) {
  for (const char* target : {"--target=host", "--target=cortex-m4"}) {
    const Words words =
        Words{"evaluate", running_sum(), "--samples", samples_, "--labels", labels_, target} + in_shared_root();
    EXPECT_EQ(report_of(words)["confusion"], report_of(usual_)["confusion"]) << target;
    EXPECT_EQ(report_of(words + Words{"--stream"})["confusion"], Json::parse("[[1, 0, 0], [1, 0, 0], [2, 0, 0]]"));
  }
}

TEST_F(EvaluateCommand, LabelsComeInManyForms) {
  const Json wanted = report_of(usual_)["confusion"];
  for (const std::string& labels :
       {floats("floats.npy", {4, 1}, {0, 1, 2, 2}), floats("one_hot.npy", {4, 3}, {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1}),
        text("names.csv", "animal\r\nant\r\nbee\r\ncat\r\ncat\r\n"),
        text("pandas.csv", ",label\n0,0\n1,1\n2,2\n3,2\n")}) {
    EXPECT_EQ(report_of({"evaluate", echo(3), "--samples", samples_, "--labels", labels})["confusion"], wanted)
        << labels;
  }
  const std::string table = text("all.csv", "kind;a;b;c\nz;9;0;0\ny;1;1;0\nx;0;1;2\nx;1;2;0\n");
  EXPECT_EQ(
      report_of({"evaluate", echo(3), "--samples", table, "--labels", table + ":kind", "--classes=z,y,x"})["confusion"],
      wanted);
}

TEST_F(EvaluateCommand, AFolderHasItsLabelsInItsFoldersOrInATable) {
  text("set/ant/1.csv", "9,0,0");
  text("set/<bee>/1.csv", "1,1,0");
  text("set/cat/2.csv", "0,1,2\n1,2,0");
  const Words words = {"evaluate", echo(3), "--samples", folder_.path() / "set", "--classes=ant,<bee>,cat"};
  const Path page = folder_.path() / "matrix.html";
  EXPECT_EQ(report_of(words + Words{"--html", page})["confusion"], report_of(usual_)["confusion"]);
  EXPECT_THAT(read_text(page), HasSubstr("<th>&lt;bee&gt;</th>"));
  EXPECT_THAT(read_text(page), ::testing::Not(HasSubstr("<bee>")));
  const std::string table = text("set/labels.csv", "file,label\n2.csv,cat\n<bee>/1.csv,ant\nant/1.csv,ant\n");
  EXPECT_EQ(report_of(words + Words{"--labels", table})["correct"], 3);
}

TEST_F(EvaluateCommand, ARecordingIsOneSampleOfAModelWithState) {
  text("set/0/a.csv", "5,0,0\n0,1,0\n");
  text("set/1/b.csv", "0,2,0\n1,0,0\n");
  ProgramBuilder builder;
  const TensorType type = contiguous_type(DType::Float32, {2, 3});
  const TensorRef state = builder.state(type, Bytes(type.bytes()));
  const TensorRef sum = builder.call("aten::add.out", {builder.input(type), state, int64_t{1}}, type);
  builder.call_with_values("aten::copy_", {state.id, sum.id, builder.add(false), state.id});
  builder.output(sum);
  text("set/1/c.csv", "0,9,0\n0,0,0\n3,0,0\n0,0,0\n");
  const Json report =
      report_of({"evaluate", file("two.pte", encode_program(builder.program())), "--samples", folder_.path() / "set"});
  EXPECT_EQ(report["samples"], 3);
  EXPECT_EQ(report["correct"], 3);
}

TEST_F(EvaluateCommand, ARegressionHasErrorsAndOneScoreAThreshold) {
  const Words words = {"evaluate", echo(1), "--samples", floats("v.npy", {4}, {0.25, 0.75, 1, 2}), "--labels"};
  const std::string values = floats("w.npy", {4}, {0.25, 0.75, 1, 4});
  const Json errors = report_of(words + Words{values})["regression"];
  EXPECT_EQ(errors["mean_absolute"], 0.5);
  EXPECT_EQ(errors["root_mean_square"], 1);
  EXPECT_EQ(errors["largest"], 2);
  EXPECT_NEAR(errors["r_squared"].get<double>(), 1 - 4 / 8.625, 1e-12);
  EXPECT_THAT(error_of(words + Words{values, "--min-accuracy=0.5"}, 2), HasSubstr("regression"));
  const std::string flags = text("flags.txt", "0\n1\n1\n1\n");
  EXPECT_EQ(report_of(words + Words{flags})["correct"], 4);
  EXPECT_EQ(report_of(words + Words{flags, "--threshold=1"})["correct"], 2);
}

TEST_F(EvaluateCommand, AReferenceShowsWhatFlipped) {
  const std::string outputs = floats("r.npy", {4, 3}, {9, 0, 0, 0, 1, 0, 0, 1, 2, 1, 2, 0});
  const Json reference = report_of(usual_ + Words{"--reference", outputs})["reference"];
  EXPECT_EQ(reference["correct"], 3);
  EXPECT_EQ(reference["agreement"], 0.75);
  ASSERT_EQ(reference["flips"].size(), 1);
  EXPECT_EQ(reference["flips"][0]["sample"], 1);
  EXPECT_EQ(report_of(usual_ + Words{"--reference", running_sum(), "--stream"})["reference"]["flipped"], 2);
}

TEST_F(EvaluateCommand, TheBudgetFailsAlsoInJunit) {
  EXPECT_EQ(report_of(usual_ + Words{"--min-accuracy=50%"})["status"], "pass");
  const Path xml = folder_.path() / "results.xml";
  EXPECT_EQ(report_of(usual_ + Words{"--min-accuracy=0.51", "--junit", xml}, 1)["correct"], 2);
  EXPECT_THAT(read_text(xml), HasSubstr("<failure message=\"top-1 accuracy 50.00% is below 51.00%\""));
  EXPECT_THAT(error_of(usual_ + Words{"--min-accuracy=95"}, 2), HasSubstr("0.95"));
}

TEST_F(EvaluateCommand, TheBudgetIsATestInCmake) {
  text("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
project(p NONE)
find_package(ptekit REQUIRED)
enable_testing()
ptekit_add_test(met MODEL echo3.pte SAMPLES x.npy LABELS y.txt MIN_ACCURACY 0.5)
ptekit_add_test(missed MODEL echo3.pte SAMPLES x.npy LABELS y.txt MIN_ACCURACY 0.6)
)");
  const Path build = folder_.path() / "build";
  const Path package = data_folder().parent_path() / "cmake/ptekit";
  ASSERT_TRUE(run_process({"cmake", "-S", folder_.path(), "-B", build, "-GNinja", "-Dptekit_DIR=" + package.string()})
                  .succeeded());
  EXPECT_TRUE(run_process({"ctest", "--test-dir", build, "--no-tests=error", "-R", "met"}).succeeded());
  EXPECT_THAT(run_process({"ctest", "--test-dir", build, "--output-on-failure", "-R", "missed"}).output,
              HasSubstr("60.00%: missed"));
}

TEST_F(EvaluateCommand, WhatCannotBeCountedIsRefused) {
  const Words words = {"evaluate", echo(3), "--samples", samples_};
  EXPECT_THAT(error_of(words, 2), HasSubstr("give --labels"));
  EXPECT_THAT(error_of(words + Words{"--labels", text("few.txt", "0\n1\n")}, 2),
              HasSubstr("2 label(s) for 4 sample(s)"));
  EXPECT_THAT(error_of(words + Words{"--labels", text("from1.txt", "1\n2\n3\n3\n")}, 2), HasSubstr("label 2 is 3"));
  EXPECT_THAT(error_of(words + Words{"--labels", text("two.txt", "a\nb\na\nb\n")}, 2), HasSubstr("--classes"));
  EXPECT_THAT(error_of({"evaluate", echo(2), "--samples", samples_, "--labels", labels_}, 2),
              HasSubstr("holds float32 [4, 3]"));
  EXPECT_THAT(error_of(usual_ + Words{"--resize"}, 2), HasSubstr("no input is one"));
}

TEST_F(EvaluateCommand, RealValuesGoInAndComeOutOfAnInt8Model) {
  const Words run = {"run", source_path("examples/ds_cnn/ds_cnn.pte"), "--target=host", "--input",
                     source_path("examples/ds_cnn/in.npy")};
  const std::string floats_shown = call_ptekit(run).output;
  const size_t start = floats_shown.find("]: ") + 3;
  EXPECT_THAT(call_ptekit(run + Words{"--io=int8"}).output,
              HasSubstr("as real values: " + floats_shown.substr(start, 6)));

  std::vector<float> values(490);
  std::fill_n(values.begin(), 49, 100);
  const Json report = report_of(
      {"evaluate", run[1], "--samples", floats("loud.npy", {1, 49, 10}, values), "--labels", text("one.txt", "0")});
  EXPECT_EQ(report["clipped"], 0.1);
  EXPECT_EQ(report["findings"][0]["kind"], "clipped_input");
}

TEST_F(EvaluateCommand, RunTakesAStackAsCallsInARow) {
  const std::string sums = text("sums.csv", "9,0,0\n10,1,0\n10,2,2\n11,4,2\n");
  const Json report = report_of({"run", running_sum(), "--target=host", "--input", samples_, "--expect", sums});
  EXPECT_EQ(report["status"], "pass");
  EXPECT_EQ(report["calls"].size(), 4);
}

}  // namespace
}  // namespace ptekit::testing
