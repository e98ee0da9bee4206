// find_package(ptekit), and the example firmware that uses it.
#include <fmt/core.h>

#include "e2e/drive.h"

namespace ptekit::testing {
namespace {

using ::testing::Not;

class CMakePackage : public ::testing::Test {
 protected:
  CMakePackage() { std::filesystem::copy(source_path("examples/firmware"), project_); }

  // Gives all that it prints, with CMake's line breaks undone.
  std::string call(const Words& command, bool succeeds = true) const {
    const ProcessResult result = run_process(command, {.folder = project_});
    std::string text;
    for (const char letter : result.output + result.errors) {
      const bool is_space = letter == ' ' || letter == '\n';
      if (!is_space || !text.ends_with(' ')) text += is_space ? ' ' : letter;
    }
    EXPECT_EQ(result.succeeded(), succeeds) << result.output << result.errors;
    return text;
  }

  std::string configure(const Words& arguments, bool succeeds = true) const {
    const Path prefix = ptekit_program().parent_path().parent_path();
    return call(Words{"cmake", "-B", "the build", "-DCMAKE_PREFIX_PATH=" + prefix.string()} + arguments, succeeds);
  }

  std::string build_and_run(bool succeeds = true) const {
    return call({"cmake", "--build", "the build", "--target", "run"}, succeeds);
  }

  void append_to_project(const std::string& text) const {
    write_file(project_ / "CMakeLists.txt", bytes_of(read_text(project_ / "CMakeLists.txt") + text));
  }

  void put_model(const Path& source) const { write_file(model_, read_file(source).bytes); }

  const TemporaryFolder folder_;
  const Path project_ = folder_.path() / "my firmware";
  const Path model_ = project_ / "my model.pte";
};

TEST_F(CMakePackage, TheExampleRunsAndPassesItsTests) {
  append_to_project(R"(ptekit_add_test(NAME over_budget MODEL "${MODEL}" TARGET ${CORE} MAX_RAM 1K)
set_tests_properties(over_budget PROPERTIES PASS_REGULAR_EXPRESSION "1,024")
)");
  configure({"-GNinja"});
  EXPECT_THAT(build_and_run(), HasSubstr("self-test: ok run: ok output: -0.731 2.098"));
  EXPECT_THAT(call({"ctest", "--test-dir", "the build", "--output-on-failure"}), HasSubstr("0 tests failed out of 3"));
}

TEST_F(CMakePackage, TheExampleRunsOnAnEthosU) {
  configure({"-GNinja", "-DNPU=ethos-u55-128"});
  const std::string said = build_and_run();
  EXPECT_THAT(said, HasSubstr("NPU: ok init: ok self-test: ok run: ok"));
  EXPECT_THAT(said, HasSubstr("after 2 jobs on the ethos-u55-128"));
}

class AnyGenerator : public CMakePackage, public ::testing::WithParamInterface<const char*> {};

TEST_P(AnyGenerator, FollowsTheModelWhenItsKernelsChange) {
  append_to_project("ptekit_add_model(firmware MODEL \"" + small_model() + "\" TARGET ${CORE} NAME other)\n");
  write_file(project_ / "main.c", bytes_of(R"(#include "console.h"
#include "model.h"
#include "other.h"
static uint8_t arena[MODEL_ARENA_SIZE + OTHER_ARENA_SIZE] MODEL_ARENA_ATTRIBUTES;
int main(void) {
  ptekit_model model, other;
  console_print("elements: ");
  console_print_count(MODEL_OUTPUT0_ELEMENTS);
  console_print(";\n");
  return model_init(&model, arena, NULL) || model_self_test(&model) || other_init(&other, arena, NULL) || ptekit_run(&other, 0);
}
)"));
  put_model(small_model());
  configure({"-G", GetParam(), "-DMODEL=my model.pte", "-DCORE=cortex-m0plus"});
  EXPECT_THAT(build_and_run(), Not(HasSubstr("elements: 12;")));
  EXPECT_THAT(build_and_run(), Not(HasSubstr("Building")));

  put_model(checked_ds_cnn()[0]);
  EXPECT_THAT(build_and_run(), HasSubstr("elements: 12;"));

  put_model(small_model());
  std::filesystem::last_write_time(model_, std::filesystem::last_write_time(model_) - std::chrono::hours(1));
  EXPECT_THAT(build_and_run(false), HasSubstr("has changed, though its date is old"));
  EXPECT_THAT(build_and_run(), Not(HasSubstr("elements: 12;")));
}

// In place of an export, this ptekit takes a .pte that CMake is not told of.
TEST_P(AnyGenerator, FollowsWhatAScriptLoads) {
  const Path program = project_ / "ptekit";
  write_file(program, bytes_of(fmt::format("#!/bin/sh\nshift 2\nexec '{}' generate '{}' \"$@\"\n",
                                           ptekit_program().string(), model_.string())));
  permissions(program, std::filesystem::perms::owner_all);
  write_file(project_ / "script.py", {});
  append_to_project(R"(set_property(GLOBAL PROPERTY ptekit_program "${CMAKE_SOURCE_DIR}/ptekit")
ptekit_add_model(firmware MODEL script.py TARGET ${CORE} NAME script)
)");
  write_file(project_ / "main.c", bytes_of(R"(#include "console.h"
#include "script.h"
int main(void) {
  console_print(SCRIPT_OUTPUT0_ELEMENTS == 12 ? "new" : "old");
  console_print(" weights");
  return 0;
}
)"));
  put_model(small_model());
  configure({"-G", GetParam()});
  EXPECT_THAT(build_and_run(), HasSubstr("old weights"));
  EXPECT_THAT(build_and_run(), Not(HasSubstr("Building")));
  put_model(checked_ds_cnn()[0]);
  EXPECT_THAT(build_and_run(false), HasSubstr("Build again"));
  EXPECT_THAT(build_and_run(), HasSubstr("new weights"));
}

INSTANTIATE_TEST_SUITE_P(CMakePackage, AnyGenerator, ::testing::Values("Ninja", "Unix Makefiles"));

TEST_F(CMakePackage, AModelInALibraryBringsNoCxxRuntimeToAProjectThatEnablesCxx) {
  put_model(small_model());
  write_file(project_ / "CMakeLists.txt", bytes_of(R"(cmake_minimum_required(VERSION 3.20)
set(CMAKE_CXX_COMPILER arm-none-eabi-g++)
set(CMAKE_CXX_STANDARD 11)
project(app C CXX)
find_package(ptekit REQUIRED)
add_compile_options(-mcpu=cortex-m3)
add_library(support STATIC console.c)
ptekit_add_model(support MODEL "my model.pte" TARGET cortex-m3 SELF_TEST)
add_executable(app main.c startup.c)
target_link_libraries(app support -mcpu=cortex-m3 -nostartfiles "-T../an547.ld")
)"));
  configure({"-GNinja", "-DCMAKE_TOOLCHAIN_FILE=toolchain.cmake"});
  EXPECT_THAT(call({"cmake", "--build", "the build"}), HasSubstr("Linking C executable app"));
}

TEST_F(CMakePackage, NamesEachMistake) {
  const std::string model = fmt::format("MODEL \"{}\"", small_model());
  const std::pair<std::string, const char*> mistakes[] = {
      {"ptekit_add_model(nothing " + model + ")", "'nothing' is not a target"},
      {"ptekit_add_model(app MODEL absent.pte)", "there is no file"},
      {"ptekit_add_model(app " + model + " TARGET ${UNSET})", "TARGET has no value"},
      {"ptekit_add_model(app " + model + " CORE cortex-m4)", "unknown argument 'CORE'"},
      {"ptekit_add_model(app " + model + " TARGET cortex-m5)", "cortex-m5"},
      {"ptekit_add_test(check TARGET cortex-m4)", "after MODEL"}};
  for (const auto& [line, words] : mistakes) {
    write_file(project_ / "CMakeLists.txt",
               bytes_of("cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\nfind_package(ptekit REQUIRED)\n"
                        "add_executable(app main.c)\n" +
                        line));
    EXPECT_THAT(configure({"-GNinja"}, false), HasSubstr(words));
  }
}

}  // namespace
}  // namespace ptekit::testing
