#include "driver/generate/generate.h"

#include "base/error.h"
#include "base/text.h"
#include "base/tools.h"
#include "firmware/library_stack.h"

namespace ptekit {
namespace {

LibraryFormat parse_library_format(const std::string& name) {
  if (name == "zephyr") return LibraryFormat::Zephyr;
  if (name == "cmsis") return LibraryFormat::Cmsis;
  return name == "arduino" ? LibraryFormat::Arduino : LibraryFormat::Plain;
}

Target target_of_library(const GenerateOptions& options) {
  if (options.output.empty()) bad_input("--output needs the name of a folder");
  return options.model.choose_target();
}

// Nothing is linked, so the stack is what the header allows for its kernels.
PreparedModel prepare_within_budget(const GenerateOptions& options, const Target& target, const Listener& listener) {
  constexpr int64_t kStaticBytes = 64;
  const std::optional<int64_t> room = working_ram_without_link(options.budget.parse());
  ModelOptions model = options.model;
  for (int64_t set_aside = kStackAllowance;;) {
    if (room) model.working_ram = *room + kStackAllowance - set_aside;
    PreparedModel workload =
        model.prepare(target, options.runner.request(Purpose::Generate), options.runner.build_root, listener);
    if (!room) return workload;
    const TaskStack stack = task_stack(workload.model, target);
    const int64_t needed = std::max(set_aside, stack.for_run - stack.saved_registers + kStaticBytes);
    const int64_t used = static_cast<int64_t>(working_bytes(workload.model)) + needed;
    if (used <= *room + kStackAllowance) return workload;
    if (!workload.model.ram_advice.empty()) {
      unsupported("{}: needs {} bytes of RAM, with {} set aside for the stack, and --max-ram is {}; {}",
                  printable(model.model), with_commas(used), with_commas(needed), with_commas(*room + kStackAllowance),
                  workload.model.ram_advice);
    }
    set_aside = std::max(needed, set_aside + used - *room - kStackAllowance);
  }
}

}  // namespace

LibraryReport generate_model(const GenerateOptions& options, const Listener& listener) {
  const Target target = target_of_library(options);
  if (options.npu_driver == "arm" && target.npu.empty()) {
    bad_input("--npu-driver is for an Ethos-U, and the target is {}", target.name());
  }
  PreparedModel workload = prepare_within_budget(options, target, listener);
  if (!options.model.board.empty()) {
    const BuildSettings settings = options.runner.settings(options.model, target);
    concerning(printable(options.model.model), [&] { choose_memories(workload.model, 0, settings); });
  }
  LibraryOptions library{target, parse_library_format(options.format),
                         parse_sections(options.sections, workload.model)};
  library.npu_driver = options.npu_driver == "arm" ? NpuDriver::Arm : NpuDriver::BuiltIn;
  library.is_precompiled = library.format == LibraryFormat::Arduino && !target.is_host() && kArmGcc.find();
  SelfTest self_test;
  if (options.self_test.is_wanted()) {
    self_test = concerning("the self-test", [&] { return options.self_test.make(options.model, target, workload); });
    library.self_test = encode_cases(workload.model, self_test.calls, options.runner.tolerance);
  } else if (library.sections.contains("self-test")) {
    bad_input("--section self-test needs --self-test");
  }
  FileSet files = generate_library(workload.model, options.name, ImageForm::Source, library);
  write_library(options.output, options.name, files);
  return {std::move(library), std::move(workload.model), options.output,     options.name,
          std::move(files),   self_test.reference,       self_test.raw_files};
}

void generate_for_runner(const GenerateOptions& options, const Listener& listener) {
  const Target target = target_of_library(options);
  if (target.is_host()) bad_input("the runner is firmware; set PTEKIT_TARGET to a Cortex-M");
  BuildSettings settings = options.runner.settings(options.model, target);
  const PreparedModel workload =
      options.model.prepare(target, options.runner.request(Purpose::Build), options.runner.build_root, listener);
  settings.npu = workload.model.npu;
  const Bytes cases = encode_cases(workload.model, workload.cases, options.runner.tolerance);
  const BuildFolder folder(options.output, FolderOwner::CMake, settings, !cases.empty());
  write_runner_files(workload.model, cases, settings, folder);
}

}  // namespace ptekit
