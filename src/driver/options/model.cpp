#include "driver/options/model.h"

#include <algorithm>

#include "base/error.h"
#include "base/output.h"
#include "base/text.h"
#include "driver/options/npu_sram.h"
#include "format/model_file.h"
#include "target/board.h"

namespace ptekit {
namespace {

Exported export_and_save(const ExportRequest& request, const Path& copy, const Listener& listener) {
  if (!copy.empty() && copy.extension() != ".pte" && copy.extension() != ".bpte") {
    bad_input("--save-export {}: name a file that ends in .pte or .bpte", copy.string());
  }
  Exported exported = export_model(request);
  listener.exported(exported);
  if (!copy.empty()) {
    const ModelFile bundle = read_model_file(exported.file);
    write_output(copy, program_output("--save-export"), copy.extension() == ".pte" ? bundle.layout.pte : bundle.bytes);
  }
  return exported;
}

void check_npu_agrees(const Program& program, const NpuRequest& request, const Target& target) {
  const std::optional<NpuSetup> setup = find_npu_setup(program, request);
  if (!setup && (!request.system_config.empty() || !request.memory_mode.empty() || !request.config_file.empty()) &&
      target.npu.empty()) {
    bad_input("has no Ethos-U delegate, so --system-config, --memory-mode and --config cannot apply; leave them out");
  }
  if (!setup || setup->npu == target.npu) return;
  fail(target.npu.empty() ? ExitCode::Unsupported : ExitCode::BadInput,
       "the target is {}, but the model's EthosUBackend delegates are compiled for {}; leave out --target, or export "
       "the model again for {}",
       target.name(), setup->npu, target.name());
}

}  // namespace

const Program& ModelOptions::program() const {
  if (!program_) program_ = load_model(model, {data_files.begin(), data_files.end()});
  return *program_;
}

Target ModelOptions::choose_target() const {
  const Board named = board.empty() ? Board() : load_board(board);
  const std::string board_core = named.target.name();
  std::string name = target;
  if (target.empty() && is_pytorch_model(model) && named.npu) name = named.npu->name;
  if ((target.empty() || target == "host") && !is_pytorch_model(model)) {
    const Program& file = program();
    if (const auto setup = concerning(printable(model), [&] { return find_npu_setup(file, exporting.npu); })) {
      name = target.empty() ? setup->npu : "host+" + setup->npu;
    }
  }
  if (name.empty()) name = board.empty() ? kDefaultTarget : board_core;
  if (!board.empty() && std::ranges::count(all_npus(), name) > 0) name = board_core + "+" + name;
  Target chosen = parse_target(name, float_abi.empty() && target.empty() ? named.float_abi : float_abi);
  if (no_delegate) chosen.npu = {};
  if (no_delegate && !is_pytorch_model(model) && find_npu_setup(program())) {
    bad_input("{}: is delegated to an NPU already, so --no-delegate cannot apply; give the .py or .pt2 instead",
              printable(model));
  }
  return chosen;
}

std::vector<std::string> ModelOptions::selected_ops() const {
  std::vector<std::string> names;
  for (const std::string& name : split(join(select_ops, ","), ',')) {
    if (!trim(name).empty()) names.emplace_back(trim(name));
  }
  return names;
}

Workload ModelOptions::compile_program(const Program& program, const Target& chosen, WorkloadRequest request) const {
  check_npu_agrees(program, exporting.npu, chosen);
  CompileOptions& options = request.options;
  options.features = chosen.features();
  const std::optional<Board> named = board.empty() ? std::nullopt : std::optional(load_board(board));
  options.tuning = tuning_for(optimize, named ? &*named : nullptr);
  options.tuning.max_ram = working_ram;
  options.tuning.compares_plans = compares_plans;
  if (shows_intermediates) options.tuning.cascades = Cascades::WhereNeeded;
  options.selected_ops = selected_ops();
  options.int8_io = io == "int8";
  options.npu = exporting.npu;
  options.disabled_passes = disabled_passes;
  if (dump_ir) options.dump_ir = [](const std::string& text) { fmt::print(stderr, "{}", text); };
  request.method = method;
  request.zero_state = zero_state;
  request.input_shapes = input_shapes;
  return compile_workload(program, request);
}

std::optional<Exported> ModelOptions::export_for(const std::string& target_name, const Path& build_root,
                                                 const WorkloadRequest& use, const Listener& listener,
                                                 const CompiledModel* too_large) const {
  if (is_pytorch_model(model)) {
    // Always a bundle, so that one export serves every command.
    ExportRequest request = exporting.request(model, target_name, build_root, true);
    request.method = method;
    request.npu_sram = sram_for_npu(board, working_ram, too_large);
    // Ranges from the example are right for a run that sees nothing else, and hands on no program.
    request.runs_only_its_cases = use.purpose == Purpose::Run && use.input_files.empty() && save_export.empty();
    return export_and_save(request, save_export, listener);
  }
  exporting.refuse_for(model);
  if (!save_export.empty()) bad_input("{}: is exported already, so there is nothing for --save-export", model);
  return std::nullopt;
}

PreparedModel ModelOptions::prepare(const Target& chosen, WorkloadRequest request, const Path& build_root,
                                    const Listener& listener) const {
  const auto attempt = [&](const CompiledModel* too_large) {
    const std::optional<Exported> exported = export_for(chosen.npu.empty() ? chosen.name() : std::string(chosen.npu),
                                                        build_root, request, listener, too_large);
    Program program = exported ? load_model(exported->file, {data_files.begin(), data_files.end()}) : this->program();
    const bool runs_cases = request.purpose == Purpose::Run && request.input_files.empty();
    if (exported && !bundle && !runs_cases) program.test_suites.clear();
    return PreparedModel{concerning(printable(model), [&] { return compile_program(program, chosen, request); }),
                         exported};
  };
  PreparedModel prepared = attempt(nullptr);
  // Only now is it known how much of the SRAM the core needs for itself.
  if (prepared.exported && should_export_again(board, working_ram, prepared.model)) prepared = attempt(&prepared.model);
  for (const Finding& finding : prepared.findings) listener.found(finding);
  return prepared;
}

}  // namespace ptekit
