#include "export/python.h"

#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "base/error.h"
#include "base/install.h"
#include "base/process.h"
#include "base/text.h"

namespace ptekit {
namespace {

// Written last, so an interrupted setup is never taken for a finished one.
constexpr const char* kReadyMark = "ptekit-ready";

std::string variable_or_empty(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

Path python_file(const char* name) { return data_folder() / "python" / name; }

// Named after the pins, so that a release with other pins gets its own.
Path pinned_folder() {
  Path cache = variable_or_empty("XDG_CACHE_HOME");
  if (!cache.is_absolute()) cache = Path(variable_or_empty("HOME")) / ".cache";
  const std::string pins = read_text(python_file("conda-packages.txt")) + read_text(python_file("requirements.txt"));
  return std::filesystem::absolute(cache / "ptekit" / fmt::format("export-{:016x}", hash_bytes(bytes_of(pins))));
}

Python pinned_python(const Path& folder) { return {folder / "bin/python", {"PYTHONNOUSERSITE=1"}}; }

// Why this Python cannot export; empty if it can.
std::string shortcoming_of(const Path& program) {
  const ProcessResult probe = run_process({program, python_file("probe.py")});
  return probe.succeeded() ? std::string(trim(probe.output)) : "is not a working Python 3";
}

Python named_python(const std::string& name) {
  const std::optional<Path> program = find_program(name);
  const std::string shortcoming = program ? shortcoming_of(*program) : "is not a program";
  if (!shortcoming.empty()) {
    fail(ExitCode::ToolFailed, "{} {}; name another with --python, or use --setup for a pinned environment", name,
         shortcoming);
  }
  return {std::filesystem::absolute(*program), {}};
}

Python create_pinned(const Path& folder) {
  const FileLock lock(folder.string() + ".lock");
  if (exists(folder / kReadyMark)) return pinned_python(folder);

  const std::optional<Path> python = find_program("python3");
  if (!python) fail(ExitCode::ToolFailed, "python3 is missing; on Debian, install python3-venv");
  std::filesystem::remove_all(folder);
  const ProcessResult setup =
      run_process({*python, "-I", python_file("create_environment.py"), folder}, {.show_errors = true});
  if (!setup.succeeded()) {
    fail(ExitCode::ToolFailed,
         "cannot create {}, as the messages above show. It needs PyPI and conda-forge, and either micromamba or "
         "Debian's python3-venv. Or install executorch and tosa-tools yourself, and name that Python with --python",
         folder.string());
  }
  write_file(folder / kReadyMark, {});
  return pinned_python(folder);
}

bool user_agrees(const std::string& question) {
  if (isatty(STDIN_FILENO) == 0 || isatty(STDERR_FILENO) == 0) return false;
  fmt::print(stderr, "{} [y/N] ", question);
  std::string answer;
  std::getline(std::cin, answer);
  return answer.starts_with('y') || answer.starts_with('Y');
}

// That of the virtual environment into which pip installed this program comes first, even if it is not active.
std::vector<std::string> usual_pythons() {
  const Path programs = ptekit_program().parent_path();
  if (exists(programs.parent_path() / "pyvenv.cfg")) return {programs / "python", "python", "python3"};
  return {"python", "python3"};
}

// Empty if the user names none.
std::string chosen_program(const PythonChoice& choice) {
  if (choice.setup && !choice.program.empty()) bad_input("--setup and --python each choose a Python; give one");
  return choice.program.empty() ? variable_or_empty("PTEKIT_PYTHON") : choice.program;
}

}  // namespace

std::vector<Path> find_python_packages(const PythonChoice& choice, const std::vector<std::string>& packages) {
  std::vector<std::string> candidates = {chosen_program(choice)};
  if (choice.setup) candidates = {create_pinned(pinned_folder()).program};
  if (candidates[0].empty()) {
    candidates = usual_pythons();
    if (exists(pinned_folder() / kReadyMark)) candidates.push_back(pinned_python(pinned_folder()).program);
  }
  for (const std::string& name : candidates) {
    const std::optional<Path> program = find_program(name);
    if (!program) continue;
    std::vector<std::string> command = {*program, python_file("find_packages.py")};
    command.insert(command.end(), packages.begin(), packages.end());
    const ProcessResult result = run_process(command);
    const std::vector<std::string> folders = split(trim(result.output), '\n');
    if (result.succeeded() && !result.output.empty() && folders.size() == packages.size())
      return {folders.begin(), folders.end()};
  }
  return {};
}

Python find_python(const PythonChoice& choice) {
  const std::string named = chosen_program(choice);
  if (choice.setup) return create_pinned(pinned_folder());
  if (!named.empty()) return named_python(named);

  std::string finding = "no python3 is on the PATH";
  for (const std::string& name : usual_pythons()) {
    const std::optional<Path> program = find_program(name);
    if (!program) continue;
    const std::string shortcoming = shortcoming_of(*program);
    if (shortcoming.empty()) return {std::filesystem::absolute(*program), {}};
    finding = fmt::format("{} {}", program->string(), shortcoming);
  }

  const Path folder = pinned_folder();
  if (exists(folder / kReadyMark)) return pinned_python(folder);
  const std::string offer = fmt::format("a pinned environment with CPU PyTorch (2 GB) in {}", folder.string());
  if (choice.may_ask && user_agrees(fmt::format("Exporting needs ExecuTorch, and {}.\nCreate {}?", finding, offer))) {
    return create_pinned(folder);
  }
  fail(ExitCode::ToolFailed,
       "exporting needs ExecuTorch, and {}.\n'ptekit export --setup' creates {}; --python names a Python of your own, "
       "such as one with 'ptekit[export]' from pip",
       finding, offer);
}

}  // namespace ptekit
