// ptekit export: a PyTorch model as a .pte, or with test cases as a .bpte.
#include "driver/export.h"
#include "cli/flags/model.h"
#include "cli/subcommands.h"
#include "report/export_view.h"

namespace ptekit {

Action define_export(Command& command) {
  auto options = std::make_shared<ExportFileOptions>();
  command.positional("MODEL", options->model, "A .py file with ModelUnderTest and ModelInputs, or a .pt2");
  command.option("--target", options->target, "The core or NPU, vgf, or a TOSA specification such as TOSA-1.0+INT")
      .value_name("T");
  command.option("--output", options->output, "The .pte or .bpte to write, or its folder").value_name("PATH");
  command.option("--method", options->exporting.given.method, "The method to export, in place of forward")
      .value_name("NAME");
  command.flag("--bundle", options->bundle, "Write a .bpte, with inputs and expected outputs");
  command.option("--build-root", options->build_root, "Where exports are kept for reuse").value_name("DIR");
  command.option("--board", options->board, "For an Ethos-U: Vela plans with this board's SRAM").value_name("BOARD");
  command.option("--max-ram", options->budget.ram, "The same, with this much RAM in all").value_name("SIZE");
  declare_exporting(command, options->exporting);
  return [options](const Invocation& invocation) {
    if (options->model.empty()) {
      const std::string python = set_up_exporter(options->exporting.given.python);
      fmt::print("{}", invocation.json ? exporter_ready_json(python) : exporter_ready_text(python));
    } else {
      const ExportedFile file = export_to_file(*options);
      fmt::print("{}", invocation.json ? export_report_json(options->target, file.exported) : exported_file_text(file));
    }
    return ExitCode::Ok;
  };
}

}  // namespace ptekit
