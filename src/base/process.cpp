#include "base/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include "base/error.h"
#include "base/text.h"

namespace ptekit {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kMaxCapturedBytes = size_t{256} << 20;  // a runaway child must not fill our memory

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) fail(ExitCode::ToolFailed, "cannot make a pipe: {}", std::strerror(errno));
    reader.reset(ends[0]);
    writer.reset(ends[1]);
  }
  Descriptor reader;
  Descriptor writer;
};

std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::vector<std::string>& settings) {
  std::vector<std::string> merged = settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view inherited = *entry;
    const std::string_view name = inherited.substr(0, inherited.find('=') + 1);
    const auto replaces_it = [&](const std::string& setting) { return setting.starts_with(name); };
    if (std::ranges::none_of(settings, replaces_it)) merged.emplace_back(inherited);
  }
  return merged;
}

// Reads both pipes until they close. Returns false if the time runs out first.
bool collect(const Pipe& output, const Pipe& errors, const ProcessOptions& options, ProcessResult& result) {
  const Clock::time_point start = Clock::now();
  std::array<pollfd, 2> streams = {{{output.reader.get(), POLLIN, 0}, {errors.reader.get(), POLLIN, 0}}};
  const std::array<std::string*, 2> texts = {&result.output, &result.errors};
  std::array<char, 16384> chunk{};
  while (streams[0].fd >= 0 || streams[1].fd >= 0) {
    int wait_ms = -1;
    if (options.timeout) {
      const double left = std::chrono::duration<double>(*options.timeout - (Clock::now() - start)).count();
      if (left <= 0) return false;
      wait_ms = static_cast<int>(std::min(left, 60.0) * 1000) + 1;
    }
    if (poll(streams.data(), streams.size(), wait_ms) <= 0) continue;
    for (size_t i = 0; i < streams.size(); ++i) {
      if (streams[i].revents == 0) continue;
      const ssize_t count = read(streams[i].fd, chunk.data(), chunk.size());
      if (count <= 0) {
        streams[i].fd = -1;
      } else if (texts[i]->size() < kMaxCapturedBytes) {
        texts[i]->append(chunk.data(), count);
      }
    }
  }
  return true;
}

}  // namespace

ProcessResult run_process(const std::vector<std::string>& command, const ProcessOptions& options) {
  const std::optional<Path> program = find_program(command.at(0));
  if (!program) fail(ExitCode::ToolFailed, "cannot find the program {}; install it or add it to PATH", command[0]);
  const std::vector<std::string> environment = environment_with(options.environment);
  const std::vector<char*> arguments = c_strings(command);
  const std::vector<char*> variables = c_strings(environment);
  const Descriptor no_input(open("/dev/null", O_RDONLY | O_CLOEXEC));
  Pipe output;
  Pipe errors;
  Pipe start_failure;

  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) fail(ExitCode::ToolFailed, "cannot start {}: {}", command[0], std::strerror(errno));
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(127);
    dup2(no_input.get(), STDIN_FILENO);
    dup2(output.writer.get(), STDOUT_FILENO);
    if (!options.show_errors) dup2(errors.writer.get(), STDERR_FILENO);
    if (options.folder.empty() || chdir(options.folder.c_str()) == 0) {
      execve(program->c_str(), arguments.data(), variables.data());
    }
    const int cause = errno;
    _exit(write(start_failure.writer.get(), &cause, sizeof cause) < 0 ? 126 : 127);
  }
  for (Pipe* pipe : {&output, &errors, &start_failure}) pipe->writer.reset();

  ProcessResult result;
  result.timed_out = !collect(output, errors, options, result);
  if (result.timed_out) kill(child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (int cause = 0; read(start_failure.reader.get(), &cause, sizeof cause) > 0) {
    fail(ExitCode::ToolFailed, "cannot start {}: {}", program->string(), std::strerror(cause));
  }
  result.exit_code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  return result;
}

std::optional<Path> find_program(const std::string& name) {
  const char* search_path = std::getenv("PATH");
  const std::vector<std::string> folders = name.find('/') != std::string::npos
                                               ? std::vector<std::string>{""}
                                               : split(search_path != nullptr ? search_path : "", ':');
  for (const std::string& folder : folders) {
    const Path candidate = Path(folder) / name;
    std::error_code ignored;
    if (std::filesystem::is_regular_file(candidate, ignored) && access(candidate.c_str(), X_OK) == 0) {
      return std::filesystem::absolute(candidate);
    }
  }
  return std::nullopt;
}

}  // namespace ptekit
