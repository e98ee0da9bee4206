// The kernels, built by the compilers and flags that users have, give the bits that they give under `ptekit run`.
// `make test-compilers` runs this; it is apart from `make test`, since it downloads a compiler.
#include <algorithm>

#include "e2e/user_firmware.h"
#include "firmware/library.h"
#include "firmware/library_stack.h"
#include "firmware/stack.h"
#include "format/model_file.h"
#include "support/elementwise_graphs.h"
#include "support/firmware.h"
#include "support/graphs.h"
#include "support/int16_layers.h"
#include "support/random_float_layers.h"
#include "support/random_islands.h"
#include "support/random_layers.h"
#include "support/random_recurrent_layers.h"

namespace ptekit::testing {
namespace {

struct UserBuild {
  std::string compiler;  // gcc, gcc14 or clang
  std::string target;
  std::string flags;
  bool with_every_operator = false;

  bool operator==(const UserBuild&) const = default;
};

void PrintTo(const UserBuild& build, std::ostream* out) { *out << build.flags; }

std::string name_of_build(const ::testing::TestParamInfo<UserBuild>& info) {
  std::string name = fmt::format("{}_{}{}", info.param.compiler, info.param.target, info.param.flags);
  std::erase(name, ' ');
  std::ranges::replace_if(name, [](char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
}

// Methods that reach every kernel with assembly, and all the float layers.
Program test_program(bool with_every_operator) {
  std::vector<Program> parts;
  for (const auto layers : {random_convolutions, random_depthwise_convolutions, random_long_layers,
                            random_matrix_products, random_poolings, random_elementwise_layers, random_float_layers}) {
    parts.push_back(layers(1));
  }
  if (with_every_operator) {
    for (const auto& family : std::filesystem::directory_iterator(source_path("tests/operators/fixtures"))) {
      parts.push_back(read_program(family.path()));
    }
  }
  Program whole;
  for (const Program& part : parts) {
    whole.storage.insert(whole.storage.end(), part.storage.begin(), part.storage.end());
    for (const TestSuite& suite : part.test_suites) {
      const std::string name = std::to_string(whole.methods.size());
      whole.methods.emplace_back(find_method(part, suite.method)).name = "case" + name;
      whole.test_suites.push_back({"case" + name, suite.cases});
    }
  }
  return whole;
}

// The self-test is called from the user's own code, which -flto may merge it with.
constexpr const char* kSelfTestMain = R"(#include "console.h"
#include "model/model.h"
static uint8_t arena[MODEL_ARENA_SIZE] MODEL_ARENA_ATTRIBUTES;
static uint8_t state[MODEL_STATE_SIZE + 1] MODEL_STATE_ATTRIBUTES;
int main(void) {
  ptekit_model model;
  if (model_init(&model, arena, state)) return 1;
  console_print(ptekit_status_text(model_self_test(&model)));
  return 0;
}
)";

// What the options for hardening and tracing call. The hooks use the registers that any callee may.
constexpr const char* kCompilerHooks = R"(#include "console.h"
const uintptr_t __stack_chk_guard = 0x5ac3e100;
void __stack_chk_fail(void) { console_exit(1); }
void __cyg_profile_func_enter(void* function, void* caller) {
  (void)function, (void)caller;
  __asm__ volatile(".syntax unified\n movs r0, #1\n movs r1, #1\n movs r2, #1\n movs r3, #1" ::: "r0", "r1", "r2", "r3", "cc");
}
void __cyg_profile_func_exit(void* function, void* caller) { __cyg_profile_func_enter(function, caller); }
)";

class KernelsBuiltBy : public UserFirmware, public ::testing::WithParamInterface<UserBuild> {
 protected:
  void generate_programs_layers() {
    const Target target = parse_target(GetParam().target);
    const Program program = test_program(GetParam().with_every_operator);
    const CompiledModel model = ptekit::compile(program, {.features = target.features()});
    std::vector<ModelCall> calls;
    calls.reserve(program.test_suites.size());
    for (uint32_t entry = 0; entry < program.test_suites.size(); ++entry) {
      calls.push_back({entry, program.test_suites[entry].cases.front().inputs});
    }
    generate_with_exact_self_test(model, calls);
  }

  void generate_int16_layers() {
    ir::Graph graph("forward");
    const std::vector<Array> inputs = add_int16_layers(graph, int16_layers(1));
    const CompiledModel model = ptekit::compile(graph, {.features = parse_target(GetParam().target).features()});
    generate_with_exact_self_test(model, {{.inputs = inputs}});
  }

  void generate_with_exact_self_test(const CompiledModel& model, std::vector<ModelCall> calls) {
    kernels_ = model.kernels;
    const Target target = parse_target(GetParam().target);
    const std::vector<CallResult> results = run_calls(model, calls, GetParam().target, "gcc");
    for (size_t i = 0; i < calls.size(); ++i) calls[i].expected = results.at(i).outputs;
    const LibraryOptions options{.target = target,
                                 .sections = {{"image", ".external"}, {"self-test", ".external"}, {"arena", ".sram"}},
                                 .self_test = encode_cases(model, calls, {0, 0})};
    write_files(path("model"), generate_library(model, "model", ImageForm::Source, options));
  }

  // Links with the compiler under test, as -flto needs.
  ProcessResult build() const {
    const auto& [name, target, flags, with_every_operator] = GetParam();
    const bool is_clang = name == "clang";
    const Toolchain toolchain = find_toolchain(is_clang ? "clang" : "gcc", parse_target(target));
    Words plain = compiler(is_clang ? "clang" : "gcc", target);
    if (name == "gcc14") plain.front() = newer_gcc();
    const Words flagged = plain + split(flags, ' ');
    const Path example = source_path("examples/firmware");
    write_file(path("main.c"), bytes_of(std::string_view(kSelfTestMain)));
    write_file(path("hooks.c"), bytes_of(std::string_view(kCompilerHooks)));
    const Words objects =
        compile(plain + Words{"-O1", "-I", example}, {path("hooks.c"), example / "startup.c", example / "console.c"},
                "board") +
        compile(flagged + Words{"-I", example}, sources_of("model") + Words{path("main.c")}, "objects");
    const Words linker = is_clang ? Words{"--ld-path=" + toolchain.linker.string(), "-Qunused-arguments"} : Words{};
    return call(flagged + linker + objects + Words{"-nostdlib", "-Wl,--start-group"} + toolchain.libraries +
                Words{"-Wl,--end-group", "-T", example / "an547.ld", "-o", "firmware.elf"});
  }

  static std::string newer_gcc() {
    const char* given = std::getenv("GCC14");
    return given != nullptr ? Path(given) : ptekit_program().parent_path() / "../gcc-14/bin/arm-none-eabi-gcc";
  }

  // The C library is not compiled here, and has its own use for r9.
  Words functions_that_name_r9() const {
    const ProcessResult listing =
        call({"arm-none-eabi-objdump", "-d", "-marmv8.1-m.main", "--no-show-raw-insn", "firmware.elf"});
    EXPECT_THAT(listing.output, HasSubstr("<ptekit_kernel_"));
    Words functions;
    std::string function;
    for (const std::string& line : split(listing.output, '\n')) {
      if (line.ends_with(">:")) function = line;
      const bool names_r9 = line.find('<') == std::string::npos && line.find("r9") != std::string::npos;
      if (names_r9 && function.find("ptekit") != std::string::npos) functions.push_back(std::exchange(function, ""));
    }
    return functions;
  }

  void expect_self_test_to_pass() {
    const ProcessResult linked = build();
    ASSERT_TRUE(linked.succeeded()) << linked.errors;
    EXPECT_EQ(run_checking_alignment(GetParam().target), "ok");
    if (GetParam().flags.find("-ffixed-r9") != std::string::npos) {
      EXPECT_THAT(functions_that_name_r9(), ::testing::IsEmpty());
    }
    if (!GetParam().flags.starts_with("-O0")) expect_stated_stacks_to_hold();
  }

  void expect_stated_stacks_to_hold() const {
    const ElfFile linked = elf();
    for (const Kernel& kernel : kernels_) {
      EXPECT_LE(stack_bound(linked, {kernel.symbol()}), stack_allowance(kernel)) << kernel.name;
    }
  }

 private:
  std::vector<Kernel> kernels_;
};

TEST_P(KernelsBuiltBy, GiveTheSameBits) {
  generate_programs_layers();
  expect_self_test_to_pass();
}

TEST_P(KernelsBuiltBy, GiveTheSameBitsOfInt16) {
  generate_int16_layers();
  expect_self_test_to_pass();
}

TEST_P(KernelsBuiltBy, GiveTheSameBitsOfElementwiseSteps) {
  ElementwiseGraph drawn(1);
  drawn.add_everything();
  drawn.finish();
  generate_with_exact_self_test(ptekit::compile(drawn.graph, {.features = parse_target(GetParam().target).features()}),
                                {{.inputs = drawn.inputs}});
  expect_self_test_to_pass();
}

TEST_P(KernelsBuiltBy, GiveTheSameBitsInRecurrentLayersAndIslands) {
  ir::Graph graph("forward");
  std::vector<ir::Value> outputs = {graph.add(ir::Fourier{}, {add_input(graph, DType::Float32, {2, 48})})};
  for (const auto add : {add_random_recurrent_layers, add_random_islands, add_random_moves})
    std::ranges::copy(add(graph, 1), std::back_inserter(outputs));
  add_outputs(graph, outputs);
  const CompiledModel model = ptekit::compile(graph, {.features = parse_target(GetParam().target).features()});
  generate_with_exact_self_test(model, {{.inputs = random_inputs(graph, 1, 1).front()}});
  expect_self_test_to_pass();
}

constexpr const char* kHardened = "-O2 -fstack-protector-all -ffixed-r9 -fno-omit-frame-pointer";
constexpr const char* kTraced = "-O0 -finstrument-functions -ffixed-r9";
constexpr const char* kFused = "-O3 -ffp-contract=fast";

// Each compiler on each kernel family, with the flags that are hardest there.
const std::vector<UserBuild> kShortList = {
    {"gcc", "cortex-m0plus", "-Os -flto"}, {"gcc", "cortex-m7", kHardened},   {"gcc", "cortex-m55", kTraced},
    {"gcc14", "cortex-m0plus", "-Os"},     {"gcc14", "cortex-m7", "-O2"},     {"gcc14", "cortex-m55", kHardened},
    {"clang", "cortex-m0plus", kHardened}, {"clang", "cortex-m7", kHardened}, {"clang", "cortex-m55", kFused}};

std::vector<UserBuild> other_builds() {
  std::vector<UserBuild> builds;
  for (const char* compiler : {"gcc", "gcc14", "clang"}) {
    for (const char* target : {"cortex-m0plus", "cortex-m3", "cortex-m7", "cortex-m55"}) {
      for (const char* flags : {"-O0", "-Og", "-O2", "-Os", "-Os -flto", kFused, kHardened, kTraced}) {
        const UserBuild build{compiler, target, flags};
        if (std::ranges::count(kShortList, build) == 0) builds.push_back(build);
      }
    }
  }
  return builds;
}

INSTANTIATE_TEST_SUITE_P(Short, KernelsBuiltBy, ::testing::ValuesIn(kShortList), name_of_build);
INSTANTIATE_TEST_SUITE_P(Long, KernelsBuiltBy, ::testing::ValuesIn(other_builds()), name_of_build);
INSTANTIATE_TEST_SUITE_P(EveryOperator, KernelsBuiltBy,
                         ::testing::Values(UserBuild{"gcc14", "cortex-m0plus", "-Os", true},
                                           UserBuild{"gcc14", "cortex-m55", kHardened, true},
                                           UserBuild{"clang", "cortex-m55", kFused, true}),
                         name_of_build);

}  // namespace
}  // namespace ptekit::testing
