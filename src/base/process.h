// Child processes, started without a shell. No child outlives this process, even when it is killed.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"

namespace ptekit {

struct ProcessOptions {
  Path folder;                           // the working directory; empty keeps ours
  std::vector<std::string> environment;  // NAME=value, on top of ours
  std::optional<std::chrono::duration<double>> timeout;
  bool show_errors = false;  // pass standard error through instead of capturing it
};

struct ProcessResult {
  int exit_code = 0;  // 128 + N when signal N ended it
  bool timed_out = false;
  std::string output;
  std::string errors;

  bool succeeded() const { return exit_code == 0 && !timed_out; }
};

// Runs `command` to its end with empty standard input. Throws ToolFailed if it cannot be started.
ProcessResult run_process(const std::vector<std::string>& command, const ProcessOptions& options = {});

// Looks along PATH, unless `name` holds a slash.
std::optional<Path> find_program(const std::string& name);

}  // namespace ptekit
