#include "cli/subcommands.h"

namespace ptekit {

std::vector<Subcommand> all_subcommands() {
  return {
      // Making and running firmware

      // From PyTorch

      // Looking into files
      {"inspect", "Show what is in a .pte, .bpte or .ptd", define_inspect},
      {"size", "Show where the bytes of a file, or of its firmware, go", define_size},
      {"diff", "Show what changed between two files", define_diff},
  };
}

}  // namespace ptekit
