#include "e2e/user_firmware.h"
#include "format/npy.h"
#include "support/program_builder.h"
#include "support/pte_writer.h"

namespace ptekit::testing {
namespace {

constexpr std::string_view kUserProject = R"(cmake_minimum_required(VERSION 3.16)
project(app C)
set(CMAKE_CXX_STANDARD 11)
add_compile_options(-Wall -Wextra -Werror -ffast-math)
add_subdirectory(kws)
add_executable(app main.c)
target_link_libraries(app ptekit_kws m)
)";

constexpr std::string_view kUserProgram = R"(#include <stdio.h>
#include "kws.h"
static _Alignas(PTEKIT_ALIGNMENT) uint8_t arena[KWS_ARENA_SIZE];
int main(void) {
  ptekit_model model;
  ptekit_tensor input, output;
  if (kws_init(&model, arena, NULL) || ptekit_input(&model, 0, 0, &input)) return 1;
  if (fread(input.data, input.bytes, 1, fopen("in.bin", "rb")) != 1) return 2;
  if (ptekit_run(&model, 0) || ptekit_output(&model, 0, 0, &output)) return 3;
  return fwrite(output.data, output.bytes, 1, stdout) != 1;
}
)";

TEST(Generate, TheLibraryBuildsOnItsOwnAndIsCalledFromC) {
  const TemporaryFolder folder;
  report_of({"generate", checked_ds_cnn()[0], "--target", "host", "--name", "kws", "--output", folder.path() / "kws"});
  write_file(folder.path() / "CMakeLists.txt", bytes_of(kUserProject));
  write_file(folder.path() / "main.c", bytes_of(kUserProgram));
  write_file(folder.path() / "in.bin", read_npy(source_path("examples/ds_cnn/in.npy")).data);
  ProcessResult result;
  for (const Words& command : {Words{"cmake", "-B", "b", "-GNinja"}, {"ninja", "-C", "b"}, {folder.path() / "b/app"}}) {
    result = run_process(command, {.folder = folder.path()});
    ASSERT_TRUE(result.succeeded()) << result.output << result.errors;
  }
  EXPECT_EQ(result.output, text_of(read_npy(source_path("examples/ds_cnn/out.npy")).data));
}

TEST(Generate, ReplacesItsOwnFilesAndNoOthers) {
  const TemporaryFolder folder;
  const Words into = {"--output", folder.path()};
  write_file(folder.path() / "model.h", bytes_of("mine"));
  EXPECT_THAT(error_of(Words{"generate", small_model()} + into, 2), HasSubstr("ptekit did not write it"));

  report_of(Words{"generate", small_model(), "--name", "first"} + into);
  ASSERT_TRUE(std::filesystem::exists(folder.path() / "first_image.cpp"));
  report_of(Words{"generate", small_model(), "--name", "first", "--format", "arduino", "--target", "host"} + into);
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "first_image.cpp"));
  EXPECT_EQ(read_text(folder.path() / "model.h"), "mine");
  EXPECT_THAT(error_of(Words{"generate", small_model(), "--name", "a-b"} + into, 2), HasSubstr("C identifier"));
}

// Holds every macro against what the runtime says.
constexpr std::string_view kHeaderChecks = R"(#include <string.h>
#include "kws/kws.h"
#include "two/two.h"
#define SAME(macro, accessor, side, model, entry)                                                       \
  do {                                                                                                  \
    const uint32_t shape[] = macro##_SHAPE;                                                             \
    const uint8_t order[] = macro##_DIM_ORDER;                                                          \
    ptekit_tensor t;                                                                                    \
    if (side(&model, entry, 0, &t) || t.data != accessor(&model) || t.type != macro##_TYPE ||           \
        t.rank != macro##_RANK || memcmp(t.shape, shape, 4 * t.rank) || memcmp(t.dim_order, order, t.rank) || \
        t.bytes != macro##_BYTES || t.bytes != macro##_ELEMENTS * sizeof *accessor(&model) ||           \
        t.scale != macro##_SCALE || t.zero_point != macro##_ZERO_POINT) return __LINE__;                \
  } while (0)
static uint8_t arena[KWS_ARENA_SIZE] KWS_ARENA_ATTRIBUTES;
static uint8_t state[TWO_STATE_SIZE] TWO_STATE_ATTRIBUTES;
int main(void) {
  ptekit_model kws, two;
  if (kws_init(&kws, arena, NULL) || two_init(&two, arena, state)) return __LINE__;
  if (ptekit_region_size(kws_image, PTEKIT_ARENA) != KWS_ARENA_SIZE || KWS_INPUT0_TYPE != PTEKIT_INT8) return __LINE__;
  SAME(KWS_INPUT0, kws_input0, ptekit_input, kws, 0);
  SAME(KWS_OUTPUT0, kws_output0, ptekit_output, kws, 0);
  SAME(TWO_ENTRY1_INPUT0, two_entry1_input0, ptekit_input, two, TWO_METHOD_scalar);
  SAME(TWO_OUTPUT0, two_output0, ptekit_output, two, TWO_METHOD_forward);
  if (kws_self_test(&kws) || ptekit_run(&two, 0) || two_self_test(&two) || two_self_test(&two)) return __LINE__;
  return kws_self_test(&two) == PTEKIT_OK ? __LINE__ : 0;
}
)";

TEST_F(UserFirmware, TheHeaderDescribesEachTensorInEveryLanguage) {
  const TensorType type = contiguous_type(DType::Float32, {2, 3});
  ProgramBuilder builder;
  const TensorRef total = builder.state(type, Bytes(type.bytes()));
  const TensorRef sum = builder.call("aten::add.out", {total, builder.input(type), int64_t{1}}, type);
  builder.call_with_values("aten::copy_.", {total.id, sum.id, builder.add(false), total.id});
  builder.output(sum);
  for (const char* method : {"scalar", "*/ not C"}) {
    builder.begin_method(method);
    const TensorType scalar = contiguous_type(DType::Int64, {});
    builder.output(builder.call("aten::neg.out", {builder.input(scalar)}, scalar));
  }
  write_file(path("two.pte"), encode_program(builder.program()));
  generate("two", "host", {path("two.pte"), "--self-test"});
  generate("kws", "host", {checked_ds_cnn()[0], "--io", "int8", "--self-test"});
  write_file(path("main.c"), bytes_of(kHeaderChecks));

  const Words gcc = {"cc", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"};
  for (const Words& language :
       {Words{"-std=c11"}, {"-xc++", "-std=c++11", "-Wold-style-cast"}, {"-xc++", "-std=c++20"}}) {
    compile(gcc + language, {path("main.c")}, "objects");
    compile(compiler("clang", "cortex-m4") + language, {path("main.c")}, "objects");
  }
  const Words objects = compile(gcc + Words{"-std=c99"}, {path("main.c")}, "objects") +
                        compile(gcc, sources_of("kws"), "objects/kws") + compile(gcc, sources_of("two"), "objects/two");
  const ProcessResult linked = call(gcc + objects + Words{"-lm", "-o", "app"});
  ASSERT_TRUE(linked.succeeded()) << linked.errors;
  EXPECT_EQ(call({path("app")}).exit_code, 0) << "is the line that failed";
}

TEST_F(UserFirmware, TheSimulatorRunsTheSameSources) {
  generate("model", "cortex-m4", {small_model()});
  report_of({"build", small_model(), "--target", "cortex-m4", "--build-dir", path("runner")});
  int compared = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path("runner/generated/model"))) {
    if (entry.path().extension() != ".cpp" && entry.path().extension() != ".h") continue;
    const Path relative = entry.path().lexically_relative(path("runner/generated"));
    EXPECT_EQ(read_text(entry.path()), read_text(path(relative))) << relative;
    ++compared;
  }
  EXPECT_GT(compared, 10);
}

TEST_F(UserFirmware, TheSelfTestTakesItsOutputsFromFilesABundleOrTheHost) {
  const auto reference = [&](const Words& arguments) {
    return generate("model", "cortex-m4", arguments).at("self_test").at("reference");
  };
  EXPECT_EQ(reference(checked_ds_cnn()), "files");
  EXPECT_EQ(reference({small_bundle(), "--self-test"}), "bundle");
  EXPECT_EQ(reference({small_bundle(), "--self-test", "--io", "int8"}), "host");
  EXPECT_TRUE(generate("model", "cortex-m4", {small_bundle()}).at("self_test").is_null());
  EXPECT_FALSE(std::filesystem::exists(path("model/model_self_test.cpp")));
}

TEST_F(UserFirmware, EachManifestListsEverySource) {
  for (const auto& [format, manifest] :
       {std::pair("zephyr", "zephyr/CMakeLists.txt"), std::pair("cmsis", "ptekit.kws.pdsc")}) {
    generate("kws", "cortex-m4", {small_model(), "--self-test", "--format", format});
    const std::string text = read_text(path("kws") / manifest);
    for (const Path source : sources_of("kws")) EXPECT_THAT(text, HasSubstr(source.lexically_relative(path("kws"))));
  }
  EXPECT_FALSE(std::filesystem::exists(path("kws/zephyr")));
}

// Arduino compiles all that is under src/, and nothing else.
Words arduino_sources(const Path& library) {
  Words found;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(library / "src")) {
    if (entry.path().extension() == ".cpp") found.push_back(entry.path());
  }
  return found;
}

constexpr const char* kSketchInC = R"(#include "console.h"
#include "kws/src/kws.h"
static uint8_t arena[KWS_ARENA_SIZE] KWS_ARENA_ATTRIBUTES;
int main(void) {
  ptekit_model model;
  if (kws_init(&model, arena, NULL)) return 1;
  console_print(ptekit_status_text(kws_self_test(&model)));
  return 0;
}
)";

TEST_F(UserFirmware, AnArduinoLibraryIsPrecompiledForCoresWithAnOlderCxx) {
  const Json report = generate("kws", "cortex-m0plus", {small_model(), "--self-test", "--format", "arduino"});
  EXPECT_EQ(report.at("header"), path("kws/src/kws.h").string());
  EXPECT_THAT(read_text(path("kws/library.properties")), HasSubstr("includes=kws.h\nprecompiled=true\n"));
  for (const std::string& source : sources_of("kws")) EXPECT_TRUE(std::filesystem::exists(source)) << source;

  const Words gcc = compiler("gcc", "cortex-m0plus");
  const Words archive = {path("kws/src/cortex-m0plus/libptekit_kws.a")};
  for (const auto& [standard, archives] : {std::pair("-std=gnu++11", archive), std::pair("-std=gnu++17", Words())}) {
    const Words objects = compile(gcc + Words{standard}, arduino_sources(path("kws")), "objects");
    const ProcessResult linked = link(gcc, "cortex-m0plus", {}, kSketchInC, objects + archives);
    ASSERT_TRUE(linked.succeeded()) << linked.errors;
    EXPECT_EQ(run(), "ok") << standard;
  }
}

TEST_F(UserFirmware, WithoutACrossCompilerAnArduinoLibraryKeepsItsSourcesAndWarns) {
  const ProcessResult result = run_process(
      {ptekit_program(), "generate", small_model(), "--format", "arduino", "--name", "kws", "--output", path("kws")},
      {.environment = {"PATH=" + path("nothing").string()}});
  ASSERT_TRUE(result.succeeded()) << result.errors;
  EXPECT_THAT(result.errors, HasSubstr("not precompiled"));
  EXPECT_THAT(read_text(path("kws/library.properties")), ::testing::Not(HasSubstr("precompiled")));
  EXPECT_THAT(arduino_sources(path("kws")), ::testing::UnorderedElementsAreArray(sources_of("kws")));
}

// Another language sees only the symbols.
TEST_F(UserFirmware, InitAndTheAccessorsAreSymbols) {
  generate("kws", "cortex-m4", {small_model()});
  const Words objects = compile(compiler("gcc", "cortex-m4"), {path("kws/kws_functions.cpp")}, "objects");
  const std::string symbols = call({"arm-none-eabi-nm", objects[0]}).output;
  for (const char* name : {"T kws_init\n", "T kws_input0\n", "T kws_input1\n", "T kws_output0\n"}) {
    EXPECT_THAT(symbols, HasSubstr(name));
  }
}

TEST_F(UserFirmware, ASectionIsRefusedUnlessItIsAPlainNameForAPartThatExists) {
  const auto error = [&](const std::string& section) {
    return error_of({"generate", small_model(), "--output", path("model"), "--section", section}, 2);
  };
  for (const char* name : {"image=", "image=a\"b", "image=a b", "image=a\n#error"}) {
    EXPECT_THAT(error(name), HasSubstr("letters, digits"));
  }
  for (const char* part : {".flash", "code=.itcm", "npu-scratch=.sram"}) {
    EXPECT_THAT(error(part), HasSubstr("parts are image, self-test, arena, state"));
  }
  EXPECT_THAT(error("self-test=.flash"), HasSubstr("needs --self-test"));
  EXPECT_FALSE(std::filesystem::exists(path("model")));
}

}  // namespace
}  // namespace ptekit::testing
