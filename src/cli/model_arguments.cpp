#include "cli/model_arguments.h"

#include <cmath>
#include <cstdio>

#include "base/text.h"
#include "format/model_file.h"
#include "report/export_report.h"

namespace ptekit {
namespace {

uint32_t parse_32_bits(std::string_view flag, const std::string& text, std::string_view example) {
  const std::optional<uint64_t> value = parse_size(text);
  if (!value || *value > UINT32_MAX) bad_input("{} {}: expected {}", flag, printable(text), example);
  return *value;
}

Exported export_and_save(const ExportRequest& request, const Path& copy) {
  if (!copy.empty() && copy.extension() != ".pte" && copy.extension() != ".bpte") {
    bad_input("--save-export {}: name a file that ends in .pte or .bpte", copy.string());
  }
  Exported exported = export_model(request);
  fmt::print(stderr, "{}", export_text(exported));
  if (!copy.empty()) {
    const ModelFile bundle = read_model_file(exported.file);
    write_if_changed(copy, copy.extension() == ".pte" ? bundle.layout.pte : bundle.bytes);
  }
  return exported;
}

}  // namespace

void ModelArguments::declare_compiling(Command& command) {
  command.option("--target", target, "The core, as 'ptekit targets' lists them (default: cortex-m55)")
      .value_name("CORE");
  command.option("--float-abi", float_abi, "Default: hard, if the core has an FPU or Helium")
      .one_of({"soft", "softfp", "hard"});
  command.option("--board", board, "A board's name or .toml file (default: mps3-an547)").value_name("BOARD");
  command.option("--method", method, "The method to use").value_name("NAME");
  command.option("--data", data_files, "A .ptd file with the model's weights").value_name("FILE");
  command.option("--input-shape", input_shapes, "Fixes dynamic shapes, as 1,8 or 1,8:1,4; one entry point each")
      .value_name("SHAPE");
  command.option("--io", io, "int8 drops the quantisation of inputs and outputs").one_of({"float", "int8"});
  command.option("--select-ops", select_ops, "Link every kernel of these operators too").value_name("OP,...");
}

void ModelArguments::declare(Command& command) {
  command.positional("MODEL", model, "The .pte or .bpte file, or a .py or .pt2 to export first").required();
  declare_compiling(command);
  exporting.declare(command);
  command.flag("--bundle", bundle, "Link the test cases of an export into the firmware");
  command.option("--save-export", save_export, "Keep the export as this .pte or .bpte").value_name("FILE");
}

Target ModelArguments::choose_target() const {
  if (!target.empty()) return parse_target(target, float_abi);
  return parse_target(board.empty() ? std::string(kDefaultTarget) : load_board(board).target.name(), float_abi);
}

std::vector<std::string> ModelArguments::selected_ops() const {
  std::vector<std::string> names;
  for (const std::string& name : split(join(select_ops, ","), ',')) {
    if (!trim(name).empty()) names.emplace_back(trim(name));
  }
  return names;
}

RunPlan ModelArguments::plan_program(const Program& program, const Target& chosen, PlanRequest request) const {
  request.options = {.features = chosen.features(), .selected_ops = selected_ops(), .int8_io = io == "int8"};
  request.method = method;
  request.input_shapes = input_shapes;
  return make_plan(program, request);
}

PlannedModel ModelArguments::plan(const Target& chosen, PlanRequest request, const Path& build_root) const {
  std::optional<Exported> exported;
  if (is_pytorch_model(model)) {
    // Always a bundle, so that one export serves every command.
    exported = export_and_save(exporting.request(model, chosen.name(), build_root, true), save_export);
  } else {
    exporting.refuse_for(model);
    if (!save_export.empty()) bad_input("{}: is exported already, so there is nothing for --save-export", model);
  }
  Program program = load_model(exported ? exported->file : Path(model), {data_files.begin(), data_files.end()});
  const bool runs_cases = request.purpose == Purpose::Run && request.input_files.empty();
  if (exported && !bundle && !runs_cases) program.test_suites.clear();
  return {concerning(printable(model), [&] { return plan_program(program, chosen, std::move(request)); }), exported};
}

std::vector<Option> RunnerArguments::declare_settings(Command& command) {
  return {
      command.option("--toolchain", toolchain, "The cross compiler").one_of({"gcc", "clang"}),
      command.option("--build-type", build_type, "Kernels are optimised in all")
          .one_of({"Release", "Debug", "RelWithDebInfo"}),
      command.option("--pte-placement", placement, "Link the image in, or expect it at an address")
          .value_name("elf|0xADDR"),
      command.option("--arena-size", arena_size, "Reserve at least this much for the arena, such as 256K")
          .value_name("SIZE"),
      command.flag("--trace", trace, "Count the instructions of each step"),
      command.option("--atol", tolerance.atol, "Absolute tolerance (default: 0.01 or 2 quantisation steps)"),
      command.option("--rtol", tolerance.rtol, "Relative tolerance (default: 0.01)"),
  };
}

void RunnerArguments::declare(Command& command) {
  declare_settings(command);
  command.option("--build-root", build_root, "Holds one build directory per configuration").value_name("DIR");
  command.option("--build-dir", build_dir, "Build in this directory; refused if it has other settings")
      .value_name("DIR");
}

void RunnerArguments::declare_hidden(Command& command) {
  for (Option option : declare_settings(command)) option.hidden();
}

BuildSettings RunnerArguments::settings(const ModelArguments& model, const Target& target) const {
  for (const std::optional<double>& value : {tolerance.atol, tolerance.rtol}) {
    if (value && !(std::isfinite(*value) && *value >= 0)) bad_input("--atol and --rtol take 0 or more, not {}", *value);
  }
  BuildSettings settings{.target = target,
                         .toolchain = toolchain,
                         .build_type = build_type,
                         .selected_ops = model.selected_ops(),
                         .trace = trace};
  if (placement != "elf")
    settings.image_address = parse_32_bits("--pte-placement", placement, "elf, or an address such as 0x38000000");
  if (!arena_size.empty())
    settings.arena_size = parse_32_bits("--arena-size", arena_size, "a size below 4 GiB, such as 256K");
  if (target.is_host()) {
    if (!model.board.empty() || settings.image_address) bad_input("the host target has no --board or --pte-placement");
  } else {
    settings.board = load_board(model.board.empty() ? std::string(kDefaultBoard) : model.board);
    check_board_runs(settings.board, target);
  }
  return settings;
}

Firmware RunnerArguments::build(const RunPlan& plan, const BuildSettings& settings) const {
  return build_firmware(plan.model, encode_cases(plan.model, plan.cases, tolerance), settings, {build_root, build_dir});
}

ExitCode print_run_report(const RunReport& report, const Invocation& invocation) {
  if (invocation.json) fmt::print(stderr, "{}", bundle_verdict_lines(report));
  fmt::print("{}", invocation.json ? run_report_json(report) : run_report_text(report, Style::for_standard_output()));
  return report.status() == "fail" ? ExitCode::Differs : ExitCode::Ok;
}

}  // namespace ptekit
