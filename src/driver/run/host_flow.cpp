#include "driver/run/host_flow.h"

#include <algorithm>

#include "analyse/summary.h"
#include "base/error.h"
#include "base/output.h"
#include "base/text.h"
#include "format/model_file.h"
#include "sim/host.h"
#include "sim/vgf/executor_runner.h"
#include "sim/vgf/scenario_runner.h"
#include "target/host_flow.h"

namespace ptekit {
namespace {

// Jobs written for run.sh give these whatever the target.
ModelOptions without_firmware_options(ModelOptions model) {
  model.exporting.npu = {};
  model.select_ops.clear();
  return model;
}

ScenarioRunner find_scenario_runner(const RunOptions& options) {
  const std::vector<Path> packages =
      find_python_packages(options.model.exporting.given.python, {"scenario_runner", "emulation_layer"});
  if (packages.empty()) {
    fail(ExitCode::ToolFailed,
         "a VGF model runs on a Vulkan host, and ptekit needs one of these for that:\n"
         "  Arm's scenario runner: add --setup, or 'pip install ai-ml-sdk-scenario-runner "
         "ai-ml-emulation-layer-for-vulkan' and name that Python with --python; without a GPU, also Debian's "
         "mesa-vulkan-drivers\n"
         "  ExecuTorch's executor_runner: name a host build that has -DEXECUTORCH_BUILD_VGF=ON with --build-dir");
  }
  return {packages[0], packages[1], options.time_limit()};
}

struct VgfRun {
  Workload workload;
  std::vector<CallResult> results;
  std::string runner;
};

VgfRun run_with_scenario_runner(const RunOptions& options, const Program& program, WorkloadRequest request) {
  std::optional<ScenarioRunner> scenarios;
  VgfDelegates delegates([&](const VgfCall& call, const std::vector<ByteSpan>& inputs) {
    if (!scenarios) scenarios = find_scenario_runner(options);
    return scenarios->execute(call, inputs);
  });
  request.options.host_delegates = delegates.host_delegates();
  VgfRun run{
      without_firmware_options(options.model).compile_program(program, parse_target("host"), std::move(request))};
  run.results = run_on_host(run.workload.model, run.workload.calls, {.timeout = options.time_limit()});
  run.runner = scenarios ? "Arm's scenario runner on " + scenarios->device() : "ptekit alone: no delegate was called";
  return run;
}

VgfRun run_with_executor(const RunOptions& options, const Path& executor, const Path& file, const Program& program,
                         WorkloadRequest request) {
  request.method = options.model.method;
  request.zero_state = options.model.zero_state;
  request.input_shapes = options.model.input_shapes;
  VgfRun run{.workload = workload_for_executor(program, std::move(request)), .runner = executor};
  bool has_state = false;
  const std::vector<MethodSummary> methods = summarise(program);
  for (CompiledEntry& entry : run.workload.model.entries) {
    const MethodSummary& method = *std::ranges::find(methods, entry.method, &MethodSummary::name);
    if (!method.external_tensors.empty() && options.model.data_files.empty()) {
      bad_input("has weights in a .ptd, which executor_runner does not look for; name it with --data");
    }
    has_state |= method.state_bytes > 0;
    // It sets the default tolerance.
    for (size_t i = 0; i < entry.outputs.size(); ++i) entry.outputs[i].quantization = method.outputs.at(i).quantization;
  }
  const ModelFile stored = read_model_file(file);
  const ExecutorModel model{stored.layout.pte, program, options.model.data_files, has_state};
  run.results = run_on_executor(executor, model, run.workload, options.time_limit());
  return run;
}

}  // namespace

bool wants_host_flow(const RunOptions& options) {
  const ModelOptions& model = options.model;
  if (is_host_flow(model.target)) return true;
  const bool names_no_core = (model.target.empty() || model.target == "host") && model.board.empty();
  return names_no_core && !is_pytorch_model(model.model) && has_vgf_delegate(model.program());
}

Exported export_and_stop(const RunOptions& options, const Listener& listener) {
  const ModelOptions& model = options.model;
  if (!is_pytorch_model(model.model)) {
    bad_input("{}: is exported already, and the target {} stops at the export; give the .py or .pt2 instead",
              printable(model.model), printable(model.target));
  }
  Exported exported = without_firmware_options(model)
                          .export_for(model.target, options.runner.build_root, {.purpose = Purpose::Build}, listener)
                          .value();
  if (!model.save_export.empty()) {
    exported.file = model.save_export;
  } else if (!options.output.empty()) {
    const ModelFile bundle = read_model_file(exported.file);
    exported.file = Path(options.output) / exported.file.filename().replace_extension(model.bundle ? ".bpte" : ".pte");
    write_output(exported.file, program_output("--output"), model.bundle ? bundle.bytes : bundle.layout.pte);
  }
  return exported;
}

RunReport run_vgf(const RunOptions& options, const Listener& listener) {
  const ModelOptions& model = options.model;
  // All that can be checked is, before the time that an export takes.
  const Target host = options.runner.settings(model, parse_target("host")).target;
  options.time_limit();
  const WorkloadRequest request = options.tensors.request(options.model.exporting);
  const bool has_build = !options.runner.build_dir.empty();
  if (has_build && model.io == "int8") bad_input("executor_runner takes the model as it is; leave out --io");
  const Path executor = has_build ? find_executor_runner(options.runner.build_dir) : Path();

  const std::optional<Exported> exported =
      without_firmware_options(model).export_for(std::string(kVgfTarget), options.runner.build_root, request, listener);
  const Path file = exported ? exported->file : Path(model.model);
  const Program program =
      exported ? load_model(file, {model.data_files.begin(), model.data_files.end()}) : model.program();
  VgfRun run = concerning(printable(model.model), [&] {
    if (const auto setup = find_npu_setup(program, {})) {
      bad_input("the target is vgf, but the model is compiled for {}; leave out --target, or export it again",
                setup->npu);
    }
    return has_build ? run_with_executor(options, executor, file, program, request)
                     : run_with_scenario_runner(options, program, request);
  });
  const auto workload = std::make_shared<const Workload>(std::move(run.workload));
  for (const Finding& finding : workload->findings) listener.found(finding);
  RunReport report{
      .target = host,
      .workload = workload,
      .calls = check_calls(workload->model, workload->calls, std::move(run.results), options.runner.tolerance),
      .source = workload->source,
      .exported = exported,
      .sim = has_build ? "executor_runner" : "scenario_runner",
      .host_flow = HostFlow{std::string(kVgfTarget), run.runner},
      .raw_files = workload->raw_files};
  options.write_outputs(report.calls);
  return report;
}

}  // namespace ptekit
