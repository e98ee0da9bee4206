#include "driver/generate/generate.h"

#include "base/error.h"
#include "base/text.h"
#include "base/tools.h"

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

}  // namespace

LibraryReport generate_model(const GenerateOptions& options, const Listener& listener) {
  const Target target = target_of_library(options);
  if (options.npu_driver == "arm" && target.npu.empty()) {
    bad_input("--npu-driver is for an Ethos-U, and the target is {}", target.name());
  }
  const Budget budget = options.budget.parse();
  ModelOptions model = options.model;
  model.working_ram = working_ram_without_link(budget);
  PreparedModel workload =
      model.prepare(target, options.runner.request(Purpose::Generate), options.runner.build_root, listener);
  if (const uint64_t used = working_bytes(workload.model) + kStackAllowance; budget.ram && used > *budget.ram) {
    unsupported("{}: needs {} bytes of RAM, with {} set aside for the stack, and --max-ram is {}; {}",
                printable(model.model), with_commas(used), with_commas(kStackAllowance), with_commas(*budget.ram),
                workload.model.ram_advice);
  }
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
    self_test = concerning("the self-test", [&] { return options.self_test.make(model, target, workload); });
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
