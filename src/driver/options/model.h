// The options that name a model and its target, and the way from them to a compiled model.
#pragma once

#include "driver/listener.h"
#include "driver/options/export.h"
#include "sim/workload.h"
#include "target/target.h"

namespace ptekit {

struct PreparedModel : Workload {
  std::optional<Exported> exported;  // if the model came from PyTorch
};

// What to compile, and for which core.
struct ModelOptions {
  std::string model;
  std::vector<std::string> data_files;
  std::string method;
  std::vector<std::string> input_shapes;
  std::string io = "float";
  std::string optimize = "balanced";
  std::vector<std::string> select_ops;
  bool zero_state = false;
  std::vector<std::string> disabled_passes;
  bool dump_ir = false;  // to standard error
  std::string target;
  std::string float_abi;
  std::string board;
  ExportOptions exporting;
  bool bundle = false;
  bool no_delegate = false;
  std::string save_export;

  // Set by commands, and not by flags.
  std::optional<int64_t> working_ram;  // what --max-ram leaves beside the stack and the static data
  bool shows_intermediates = false;
  bool compares_plans = false;

  // Of a model that is exported already. It is read once, since it may be a pipe.
  const Program& program() const;

  // Without --target: the model's NPU if it has one, and the board's core if one is named, else the default.
  Target choose_target() const;
  std::vector<std::string> selected_ops() const;

  // Compiles a program that has been read. Its errors do not name the file. Every command that compiles calls this, and
  // of `request.options` only `host_delegates` is the caller's to set.
  Workload compile_program(const Program& program, const Target& chosen, WorkloadRequest request) const;

  // Exports the model if it comes from PyTorch; else refuses the options of an export.
  std::optional<Exported> export_for(const std::string& target_name, const Path& build_root, const WorkloadRequest& use,
                                     const Listener& listener, const CompiledModel* too_large = nullptr) const;

  // Exports the model if need be, then reads and compiles it. `request` brings the purpose and the tensor files.
  PreparedModel prepare(const Target& chosen, WorkloadRequest request, const Path& build_root,
                        const Listener& listener) const;

 private:
  mutable std::optional<Program> program_;
};

}  // namespace ptekit
