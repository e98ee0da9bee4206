#include "driver/doctor.h"

#include <algorithm>

#include "base/error.h"
#include "base/process.h"
#include "base/text.h"
#include "base/tools.h"
#include "export/python.h"
#include "firmware/toolchain.h"
#include "format/sound.h"
#include "target/board.h"

namespace ptekit {
namespace {

enum class Need { Always, Sometimes };

std::optional<std::string> answer_of(const std::vector<std::string>& command) try {
  const ProcessResult result = run_process(command, {.timeout = std::chrono::seconds(30)});
  return result.succeeded() ? std::optional(result.output) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

// The first word that starts like 1.2, outside the brackets in which distributions name their builds.
std::string version_in(std::string_view answer) {
  int depth = 0;
  for (const std::string& word : split(answer.substr(0, answer.find('\n')), ' ')) {
    const size_t digits = word.find_first_not_of("0123456789");
    if (depth == 0 && digits > 0 && digits != std::string::npos && word[digits] == '.') return word;
    depth += static_cast<int>(std::ranges::count(word, '(') - std::ranges::count(word, ')'));
  }
  return "";
}

ToolFinding examine(const Tool& tool, const std::string& needed_for, Need need) {
  ToolFinding finding{tool.names.front(), needed_for, need == Need::Always, "sudo apt install " + tool.debian_package};
  const std::optional<Path> program = tool.find();
  if (!program) return finding;
  finding.path = *program;
  const std::optional<std::string> answer = answer_of({*program, "--version"});
  finding.version = version_in(answer.value_or(""));
  if (!answer) finding.fault = "it does not run";
  return finding;
}

ToolFinding at_least(ToolFinding finding, int major, int minor) {
  std::vector<std::string> parts = split(finding.version, '.');
  parts.resize(2);
  const std::pair<uint64_t, uint64_t> oldest(major, minor);
  const std::pair has(parse_count(parts[0]).value_or(UINT64_MAX), parse_count(parts[1]).value_or(UINT64_MAX));
  if (has < oldest) finding.fault = fmt::format("{}.{} or later is needed", major, minor);
  return finding;
}

ToolFinding examine_newlib() {
  ToolFinding finding{"newlib", "firmware", true, "sudo apt install libnewlib-arm-none-eabi"};
  try {
    finding.path = Path(find_toolchain("gcc", parse_target(kDefaultTarget)).libraries.at(0)).parent_path();
  } catch (const Error&) {
    finding.path.clear();  // or gcc is missing, which has its own row
  }
  return finding;
}

ToolFinding examine_qemu() {
  ToolFinding finding = examine(kQemu, "running", Need::Always);
  const std::string machine = load_board(std::string(kDefaultBoard)).qemu_machine;
  if (finding.works() && answer_of({finding.path, "-M", "help"}).value_or("").find(machine) == std::string::npos) {
    finding.fault = "it lacks the machine " + machine;
  }
  return finding;
}

ToolFinding examine_python() {
  ToolFinding finding{"ExecuTorch", "exporting", false, "ptekit export --setup"};
  try {
    finding.path = find_python({.may_ask = false}).program;
    const char* question = "from importlib.metadata import version; print(version('executorch'))";
    finding.version = version_in(answer_of({finding.path, "-I", "-c", question}).value_or(""));
  } catch (const Error& error) {
    if (const char* named = std::getenv("PTEKIT_PYTHON"); named != nullptr && *named != '\0') {
      finding.path = named;
      finding.fault = "PTEKIT_PYTHON names a program that cannot export";
    }
  }
  return finding;
}

ToolFinding examine_scenario_runner() {
  ToolFinding finding{"scenario-runner", "running VGF", false, "ptekit export --setup"};
  try {
    const std::vector<Path> found = find_python_packages({.may_ask = false}, {"scenario_runner", "emulation_layer"});
    if (!found.empty()) finding.path = found[0];
  } catch (const Error&) {
    finding.path.clear();  // the row of ExecuTorch says what is wrong with that Python
  }
  return finding;
}

ToolFinding examine_vulkan_driver() {
  ToolFinding finding{"Vulkan driver", "running VGF", false, "sudo apt install libvulkan1 mesa-vulkan-drivers"};
  for (const char* folder : {"/etc/vulkan/icd.d", "/usr/share/vulkan/icd.d"}) {
    std::error_code absent;
    if (!std::filesystem::is_empty(folder, absent) && !absent) finding.path = folder;
  }
  for (const char* variable : {"VK_ICD_FILENAMES", "VK_DRIVER_FILES"}) {
    if (const char* named = std::getenv(variable); named != nullptr) finding.path = named;
  }
  return finding;
}

void add_fvps(std::vector<ToolFinding>& tools) {
  for (const std::string& board : shipped_board_names()) {
    for (const std::string& name : load_board(board).fvp.value_or(BoardFvp()).programs) {
      if (std::ranges::count(tools, name, &ToolFinding::name) > 0) continue;
      tools.push_back({name, "--sim fvp", false, "download it from developer.arm.com, and add it to PATH",
                       find_program(name).value_or("")});
    }
  }
}

}  // namespace

std::vector<ToolFinding> examine_tools() {
  std::vector<ToolFinding> tools = {
      at_least(examine(kCmake, "firmware", Need::Always), 3, 22),
      examine(kNinja, "firmware", Need::Always),
      examine(kArmGcc, "firmware", Need::Always),
      examine(kArmLinker, "firmware", Need::Always),
      examine(kArmObjdump, "estimates of time", Need::Always),
      examine_newlib(),
      examine_qemu(),
      examine_python(),
      examine(kClang, "--toolchain clang", Need::Sometimes),
      examine(kLld, "--toolchain clang", Need::Sometimes),
      examine(kGdb, "--gdb", Need::Sometimes),
      examine_scenario_runner(),
      examine_vulkan_driver(),
  };
  if (!has_sound_library()) tools.push_back({"libsndfile", "WAV files", false, "sudo apt install libsndfile1"});
  add_fvps(tools);
  return tools;
}

std::vector<std::string> lacking_tools(const std::vector<ToolFinding>& tools) {
  std::vector<std::string> names;
  for (const ToolFinding& tool : tools) {
    if (tool.is_required && !tool.works()) names.push_back(tool.name);
  }
  return names;
}

}  // namespace ptekit
