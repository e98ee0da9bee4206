#include "e2e/drive.h"
#include "format/npy.h"

namespace ptekit::testing {
namespace {

constexpr std::string_view kUserProject = R"(cmake_minimum_required(VERSION 3.16)
project(app C)
add_compile_options(-Wall -Wextra -Werror)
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
  report_of(Words{"generate", small_model(), "--name", "second"} + into);
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "first_image.cpp"));
  EXPECT_EQ(read_text(folder.path() / "model.h"), "mine");
  EXPECT_THAT(error_of(Words{"generate", small_model(), "--name", "a-b"} + into, 2), HasSubstr("C identifier"));
}

}  // namespace
}  // namespace ptekit::testing
