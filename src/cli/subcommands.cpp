#include "cli/subcommands.h"

#include "cli/batch/batch.h"

namespace ptekit {

std::vector<Subcommand> all_subcommands() {
  return {
      // Making and running firmware
      {"run", "Build a model's firmware, run it and check the results", in_batches<define_run>},
      {"build", "Build a model's firmware without running it", in_batches<define_build>},
      {"profile", "Run a model and show what each of its steps costs", define_profile},
      {"evaluate", "Measure a model's accuracy on a data set", define_evaluate},
      {"generate", "Write a model as a library for your own firmware", define_generate},
      {"simulate", "Run your own firmware on a simulated core and NPU", define_simulate},
      {"audit", "Check that an ELF holds only instructions that a core has", define_audit},
      {"targets", "List the cores and the boards", define_targets},
      {"operators", "List the operators that a model may use", define_operators},

      // From PyTorch
      {"export", "Turn a PyTorch model into a .pte or a bundle", define_export},
      {"replay-npu", "", define_replay_npu},

      // Looking into files
      {"inspect", "Show what is in a .pte, .bpte, .ptd or .tflite", define_inspect},
      {"size", "Show where the bytes of a file, or of its firmware, go", define_size},
      {"diff", "Show what changed between two files", define_diff},
      {"check", "Find what would keep a model from running well, and whether it fits", in_batches<define_check>},

      // The installation
      {"doctor", "List the tools that ptekit uses, and how to get those that are missing", define_doctor},
      {"complete", "", define_complete},
      {"man-page", "", define_man_page},
  };
}

}  // namespace ptekit
