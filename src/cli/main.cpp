#include <filesystem>

#include "cli/subcommands.h"

int main(int argc, char** argv) {
  std::vector<std::string> arguments(argv + 1, argv + argc);
  const bool is_pteinspect = std::filesystem::path(argv[0]).filename() == "pteinspect";
  if (is_pteinspect && arguments != std::vector<std::string>{"--version"})
    arguments.insert(arguments.begin(), "inspect");
  return static_cast<int>(ptekit::run_command_line(ptekit::all_subcommands(), arguments));
}
