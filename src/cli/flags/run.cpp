#include "cli/flags/run.h"

#include "cli/flags/model.h"
#include "cli/flags/tensors.h"

namespace ptekit {
namespace {

void declare_debugging(Command& command, DebugOptions& options) {
  command.option("--dump-intermediates", options.dump_folder, "Save every step's output here as a .npy file")
      .value_name("DIR");
  command.flag("--gdb", options.gdb, "Wait for a debugger before the firmware starts");
  command
      .option("--gdb-port", options.gdb_port, "As --gdb, on this port of 127.0.0.1 (default: 1234; 0 takes a free one)")
      .value_name("PORT");
}

void declare_time_budget(Command& command, BudgetOptions& options) {
  command.option("--max-latency", options.latency, "Fail if any call is estimated to take longer, such as 20ms")
      .value_name("TIME");
  command.option("--max-cycles", options.cycles, "Fail if any call is estimated to take more, such as 2.5M")
      .value_name("COUNT");
  command.option("--max-instructions", options.instructions, "Fail if any call takes more, such as 2.5M")
      .value_name("COUNT");
}

}  // namespace

void declare_run(Command& command, RunOptions& options) {
  declare_model(command, options.model);
  declare_tensors(command, options.tensors);
  declare_real_values(command, options.model.exporting);
  command.option("--output", options.output, "Write the outputs here as .npy files").value_name("DIR");
  command.option("--clock", options.clock, "The core's, for milliseconds, such as 120MHz (default: the board's)")
      .value_name("FREQUENCY");
  command.option("--timeout", options.timeout, "End a run that takes longer (default: 300)").value_name("SECONDS");
  command.option("--elf", options.elf, "Use this runner, built with --pte-placement 0xADDR, as it is")
      .value_name("FILE");
  options.runner.sim = "qemu";
  declare_runner(command, options.runner);
  declare_debugging(command, options.runner.debug);
  declare_size_budget(command, options.budget);
  declare_time_budget(command, options.budget);
}

void declare_runner(Command& command, RunnerOptions& options) {
  declare_build_settings(command, options);
  declare_tolerance(command, options.tolerance);
  command.option("--sim", options.sim, "What runs the model; a run's default is qemu").one_of({"qemu", "host", "fvp"});
  command.option("--probe", options.probe, "Replace the firmware of the chip behind this GDB server, and run there")
      .value_name("HOST:PORT");
  command.option("--build-root", options.build_root, "Holds one build directory per configuration").value_name("DIR");
  command.option("--build-dir", options.build_dir, "Build in this directory; refused if it has other settings")
      .value_name("DIR");
}

std::vector<Option> declare_build_settings(Command& command, RunnerOptions& options) {
  return {
      command.option("--toolchain", options.toolchain, "The cross compiler").one_of({"gcc", "clang"}),
      command.option("--build-type", options.build_type, "Kernels are optimised in all")
          .one_of({"Release", "Debug", "RelWithDebInfo"}),
      command.option("--pte-placement", options.placement, "Link the image in, or expect it at an address")
          .value_name("elf|0xADDR"),
      command.option("--arena-size", options.arena_size, "Reserve at least this much for the arena, such as 256K")
          .value_name("SIZE"),
      command.option("--npu-scratch-size", options.npu_scratch_size, "The same for the NPU's scratch")
          .value_name("SIZE"),
      command.flag("--external-weights", options.external_weights,
                   "Keep a Sram_Only model's weights in external memory"),
      command.flag("--trace", options.trace, "List each step of a run, with its time"),
  };
}

void declare_tolerance(Command& command, ToleranceRequest& options) {
  command.option("--atol", options.atol, "Absolute tolerance (default: scales with the output, up to 0.01)");
  command.option("--rtol", options.rtol, "Relative tolerance (default: 0.01)");
}

void declare_size_budget(Command& command, BudgetOptions& options) {
  command.option("--max-flash", options.flash, "Fail if code and model take more, such as 256K").value_name("SIZE");
  command.option("--max-ram", options.ram, "Plan for at most this much arena, stack and static data")
      .value_name("SIZE");
}

}  // namespace ptekit
