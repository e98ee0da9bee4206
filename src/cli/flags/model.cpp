#include "cli/flags/model.h"

#include "cli/flags/tensors.h"
#include "compile/compile.h"

namespace ptekit {

void declare_compiling(Command& command, ModelOptions& options) {
  command
      .option("--target", options.target,
              "The core or NPU, as 'ptekit targets' lists them (default: the model's NPU, else cortex-m55)")
      .value_name("CORE");
  command.option("--float-abi", options.float_abi, "Default: hard, if the core has an FPU or Helium")
      .one_of({"soft", "softfp", "hard"});
  command.option("--board", options.board, "A board's name or .toml file (default: mps3-an547 or corstone-320)")
      .value_name("BOARD");
  command.option("--method", options.method, "The method to use").value_name("NAME");
  command.option("--data", options.data_files, "A .ptd file with the model's weights").value_name("FILE");
  command.option("--input-shape", options.input_shapes, "Fixes dynamic shapes, as 1,8 or 1,8:1,4; one entry point each")
      .value_name("SHAPE");
  command.option("--io", options.io, "int8 drops the quantisation of inputs and outputs").one_of({"float", "int8"});
  command.option("--optimize", options.optimize, "What to plan for (default: balanced)").one_of(kGoalNames);
  command.option("--select-ops", options.select_ops, "Link every kernel of these operators too").value_name("OP,...");
  command.flag("--zero-state", options.zero_state, "Start at zero the state for which the file has no initial value");
  command.flag("--dump-ir", options.dump_ir, "Print the graph to standard error after each pass");
  command.option("--disable-pass", options.disabled_passes, "Switch off a pass that only optimises")
      .value_name("NAME")
      .one_of(switchable_passes());
}

void declare_model(Command& command, ModelOptions& options) {
  command.positional("MODEL", options.model, "The .pte, .bpte or .tflite file, or a .py or .pt2 to export first")
      .required();
  declare_compiling(command, options);
  declare_exporting(command, options.exporting);
  command.flag("--bundle", options.bundle, "Link the test cases of an export into the firmware");
  command.flag("--no-delegate", options.no_delegate, "Keep the whole model on the core of an Ethos-U target");
  command.option("--save-export", options.save_export, "Keep the export as this .pte or .bpte").value_name("FILE");
}

void declare_npu(Command& command, NpuRequest& options) {
  command.option("--system-config", options.system_config, "Vela's system config, for an Ethos-U").value_name("NAME");
  command.option("--memory-mode", options.memory_mode, "Shared_Sram, Sram_Only or Dedicated_Sram_<size>KB")
      .value_name("NAME");
  command.option("--config", options.config_file, "A Vela .ini file with a vendor's own configs and modes")
      .value_name("FILE");
}

void declare_exporting(Command& command, ExportOptions& options) {
  command.flag("--float", options.keep_float, "Export in float instead of int8");
  command.option("--calibration", options.given.calibration, "A folder or file of samples that set the int8 ranges")
      .value_name("PATH");
  declare_preprocessing(command, options);
  command.flag("--calibrate-on-example", options.given.calibrate_on_example,
               "Without samples, set those ranges from the example input");
  command.option("--example-input", options.given.example_input, "A .npy, .npz or .pt that replaces ModelInputs")
      .value_name("FILE");
  command.option("--cases", options.cases, "Bundle up to this many test cases (4)").value_name("N");
  command.option("--max-error", options.given.max_error, "The relative error against PyTorch to accept (0.1)")
      .value_name("X");
  command.option("--int16", options.given.int16, "Give the modules of this name int16 activations; * matches any text")
      .value_name("PATTERN");
  command.option("--keep-float", options.given.keep_float, "Leave the modules of this name in float")
      .value_name("PATTERN");
  command.option("--weights", options.weights, "int8, int4, or int4:PATTERN for the modules of that name")
      .value_name("TYPE")
      .suggests({"int8", "int4"});
  command.flag("--explain", options.given.explain, "Show what quantising each layer costs in accuracy");
  declare_npu(command, options.npu);
  command.flag("--skip-npu-check", options.given.skip_npu_check, "Do not check Vela's output on the NPU model");
  command.option("--python", options.given.python.program, "The Python that has ExecuTorch").value_name("PROGRAM");
  command.flag("--setup", options.given.python.setup, "Export with the pinned environment, and create it if need be");
  command.flag("--force-export", options.given.force, "Export even if nothing has changed");
  command.flag("--export-log", options.given.verbose, "Show the warnings and traces of PyTorch and ExecuTorch");
}

}  // namespace ptekit
