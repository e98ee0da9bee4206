#include "firmware/library_sources.h"

#include <algorithm>

#include "base/error.h"
#include "base/install.h"
#include "base/source_digest.h"
#include "base/text.h"
#include "firmware/library_header.h"
#include "firmware/settings.h"
#include "runtime/image_version.h"

namespace ptekit {
namespace {

struct InstructionNeed {
  uint32_t bit;
  std::string_view name;
  std::string_view lacking;  // for the preprocessor
};

// The most telling first, since only one is reported.
constexpr InstructionNeed kInstructionNeeds[] = {
    {device::kNeedsMveFloat, "floating-point Helium", "!defined(__ARM_FEATURE_MVE) || !(__ARM_FEATURE_MVE & 2)"},
    {device::kNeedsMve, "Helium", "!defined(__ARM_FEATURE_MVE)"},
    {device::kNeedsDsp, "the DSP extension", "!defined(__thumb2__) || !defined(__ARM_FEATURE_DSP)"},
    {device::kNeedsFpu, "an FPU", "!defined(__thumb2__) || !defined(__ARM_FP)"},
    {device::kNeedsThumb2, "Thumb-2", "!defined(__thumb2__)"},
};

constexpr std::string_view kVersionHeader = "runtime/image_version.h";

Path device_folder() { return data_folder() / "device"; }

// The parameters that this program writes were laid out when it was compiled, and the kernels are read only now.
void expect_own_device_code() {
  if (digest_of_device_code(device_folder()) == PTEKIT_IMAGE_VERSION) return;
  fail(ExitCode::ToolFailed,
       "the runtime and kernels in {} are of another version than {}; build or install ptekit again",
       printable(device_folder().string()), printable(ptekit_program().string()));
}

std::optional<Path> find_included(const Path& includer, const Path& included) {
  if (included == kVersionHeader) return included;
  for (const Path& candidate : {includer.parent_path() / included, included, "include" / included}) {
    if (std::filesystem::exists(device_folder() / candidate)) return candidate.lexically_normal();
  }
  return std::nullopt;
}

// Adds a file, and the files of device/ that it includes in quotes.
void add_source(const Path& path, std::string text, FileSet& files) {
  constexpr std::string_view kInclude = "#include \"";
  std::string& added = files[path];  // at once, so that a cycle ends here
  for (size_t at = text.find(kInclude); at != std::string::npos; at = text.find(kInclude, at)) {
    at += kInclude.size();
    const size_t length = text.find('"', at) - at;
    const std::optional<Path> included = find_included(path, text.substr(at, length));
    if (!included) continue;
    if (!files.contains(*included)) add_source(*included, read_text(device_folder() / *included), files);
    const Path relative = included->lexically_relative(path.parent_path());
    if (!relative.empty()) text.replace(at, length, relative.string());
  }
  added = std::move(text);
}

std::string as_unit(const std::string& text) {
  return fmt::format("#include \"runtime/unit_begin.h\"\n\n{}\n#include \"runtime/unit_end.h\"\n", text);
}

void add_device_unit(const Path& path, FileSet& files) {
  add_source(path, as_unit(read_text(device_folder() / path)), files);
}

// Floats that come from integers, or turn into them, are finite, and the sign of their zeros cannot show.
bool is_right_under_finite_math(const Kernel& kernel) {
  const auto is_float_type = [](const std::optional<DType>& type) { return type && is_float(*type); };
  return std::ranges::none_of(kernel.types, is_float_type) ||
         Path(kernel.header).stem().string().starts_with("quantize");
}

std::string kernel_source(const Kernel& kernel) {
  std::string checks;
  for (const InstructionNeed& need : kInstructionNeeds) {
    if ((kernel.needs & need.bit) == 0) continue;
    checks += fmt::format(R"(#{} {}
#error "ptekit: this library needs {}; check -mcpu and -mfloat-abi, or generate it for your core"
)",
                          checks.empty() ? "if" : "elif", need.lacking, need.name);
  }
  const std::string unit =
      fmt::format("#define PTEKIT_KERNEL_UNIT\n{}{}{}",
                  (kernel.needs & device::kNeedsMve) != 0 ? "#define PTEKIT_HELIUM_UNIT\n" : "",
                  is_right_under_finite_math(kernel) ? "#define PTEKIT_FINITE_UNIT\n" : "", as_unit(kernel.source()));
  return checks.empty() ? unit : checks + "#else\n\n" + unit + "\n#endif\n";
}

std::string kernel_file(const Kernel& kernel) {
  constexpr size_t kPrefix = std::string_view("ptekit_kernel_").size();
  constexpr size_t kLongestName = 60;
  return fmt::format("kernels/{}_{:08x}.cpp", kernel.symbol().substr(kPrefix, kLongestName), kernel.id());
}

std::string kernel_table(const CompiledModel& model, const std::string& name) {
  std::string declarations;
  std::string rows;
  std::map<std::string, std::string> owners;
  for (const Kernel& kernel : model.kernels) {
    // The linker would silently take one for the other.
    if (const auto [owner, is_new] = owners.emplace(kernel.symbol(), kernel.name); !is_new) {
      fail(ExitCode::ToolFailed, "internal error: the kernels {} and {} share a symbol", owner->second, kernel.name);
    }
    declarations += fmt::format("ptekit_status {}(const void*, uint8_t* const*);\n", kernel.symbol());
    rows += fmt::format("    {{{:#010x}, {}}},\n", kernel.id(), kernel.symbol());
  }
  return fmt::format(R"(// Generated by ptekit.
#include "include/ptekit.h"

extern "C" {{

{0}
extern const ptekit_kernel {1}_kernels[] = {{
{2}}};
extern const size_t {1}_kernel_count = {3};
}}
)",
                     declarations, name, rows.empty() ? "    {0, nullptr},\n" : rows, model.kernels.size());
}

std::string byte_list(ByteSpan bytes) {
  constexpr size_t kBytesPerLine = 24;
  std::string text = "{";
  for (size_t at = 0; at < bytes.size(); ++at) {
    if (at % kBytesPerLine == 0) text += "\n    ";
    text += std::to_string(bytes[at]) + ',';
  }
  return text + "\n}";
}

// Equal for two libraries if either may use the other's runtime and kernels.
uint64_t compatibility_hash(const Features& features) {
  const std::string text = std::string(version()) + runtime_version();
  const auto& [thumb1, thumb2, dsp, dual_issue, fpu, mve, mve_float] = features;
  return hash_bytes(bytes_of(text + join(std::array{thumb1, thumb2, dsp, dual_issue, fpu, mve, mve_float})));
}

// Defines `rule` in a section group that is named by the library's `choice`.
std::string stamp(const std::string& choice, std::string_view rule) {
  return fmt::format(R"text(  __asm__(R"(
    .ifndef ptekit_{0}
    .pushsection .rodata.ptekit_stamp, "aG", %progbits, ptekit_{0}, comdat
    .globl ptekit_libraries_must_{1}
    ptekit_{0}:
    ptekit_libraries_must_{1}:
    .popsection
    .endif)");
)text",
                     choice, rule);
}

// The assembly is inside a function for the sake of link-time optimisation, which would count its symbols as code's.
std::string image_source(const CompiledModel& model, const std::string& name, const LibraryOptions& options) {
  std::string stamps =
      stamp(fmt::format("{:016x}", compatibility_hash(options.target.features())), "be_of_one_version_and_target");
  if (model.npu) {
    stamps +=
        stamp(options.npu_driver == NpuDriver::Arm ? "uses_arms_driver" : "uses_own_driver", "use_one_npu_driver");
  }
  return fmt::format(R"(// Generated by ptekit.
#include "{0}.h"

// The libraries of a firmware share their code, so they must agree on it. The linker keeps one section group of each
// name: that of a library which disagrees has another, and so defines the same symbol a second time.
#if defined(__ELF__)
__attribute__((used)) static void {0}_stamp() {{
{2}}}
#endif

const uint8_t {0}_image[] {1}_IMAGE_ATTRIBUTES = {3};
)",
                     name, macro_prefix(name), stamps, byte_list(model.image));
}

std::string self_test_source(const std::string& name, ByteSpan cases) {
  return fmt::format(R"(// Generated by ptekit.
#include "{0}.h"
#include "runtime/self_test.h"

static const uint8_t {0}_cases[] {1}_SELF_TEST_ATTRIBUTES = {2};

ptekit_status {0}_self_test(ptekit_model* handle) {{
  return ptekit::device::self_test(handle, {1}_IMAGE_SIZE, {0}_cases);
}}
)",
                     name, macro_prefix(name), byte_list(cases));
}

}  // namespace

bool chooses_npu_driver(const LibraryOptions& options) {
  return options.format == LibraryFormat::Zephyr && options.npu_driver == NpuDriver::BuiltIn;
}

FileSet shared_sources(const CompiledModel& model, const std::string& name, const LibraryOptions& options) {
  expect_own_device_code();
  FileSet files;
  files[std::string(kVersionHeader)] =
      fmt::format("// Generated by ptekit.\n#pragma once\n\n#define PTEKIT_IMAGE_VERSION 0x{}U\n", runtime_version());
  for (const auto& entry : std::filesystem::directory_iterator(device_folder() / "runtime")) {
    if (entry.path().extension() == ".cpp") add_device_unit("runtime" / entry.path().filename(), files);
  }
  add_source("runtime/cases.h", read_text(device_folder() / "runtime/cases.h"), files);  // for the runner too
  if (model.npu) {
    add_device_unit(options.npu_driver == NpuDriver::Arm ? kArmNpuDriver : kBuiltInNpuDriver, files);
    if (chooses_npu_driver(options)) add_device_unit(kArmNpuDriver, files);
  }
  for (const Kernel& kernel : model.kernels) add_source(kernel_file(kernel), kernel_source(kernel), files);
  files[name + "_kernels.cpp"] = kernel_table(model, name);
  return files;
}

void add_model_sources(const CompiledModel& model, const std::string& name, const LibraryOptions& options,
                       FileSet& files) {
  files[name + "_image.cpp"] = image_source(model, name, options);
  add_source(name + "_functions.cpp", as_unit(library_functions(model, name)), files);
  if (options.self_test.empty()) return;
  add_source(name + "_self_test.cpp", as_unit(self_test_source(name, options.self_test)), files);
}

}  // namespace ptekit
