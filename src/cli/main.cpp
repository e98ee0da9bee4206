#include "cli/subcommands.h"

int main(int argc, char** argv) {
  return static_cast<int>(ptekit::run_command_line(ptekit::all_subcommands(), {argv + 1, argv + argc}));
}
