#include "driver/export.h"

#include "base/error.h"
#include "base/output.h"
#include "base/text.h"
#include "driver/options/npu_sram.h"
#include "format/model_file.h"

namespace ptekit {
namespace {

// The name decides between a file and a folder, so that no model or other source is ever overwritten.
Path export_destination(const std::string& output, const ExportRequest& request) {
  Path path = output;
  const char* extension = request.cases > 0 ? ".bpte" : ".pte";
  if (output.empty() || !path.has_extension() || is_directory(path)) {
    return path / (Path(request.model).stem().string() + extension);
  }
  if (path.extension() != extension) {
    bad_input("--output {}: name a folder, or a file that ends in {}", output, extension);
  }
  return path;
}

}  // namespace

ExportedFile export_to_file(const ExportFileOptions& options) {
  const bool bundle = options.bundle || options.output.ends_with(".bpte");
  ExportRequest request = options.exporting.request(options.model, options.target, options.build_root, bundle);
  const std::optional<int64_t> budget = working_ram_without_link(options.budget.parse());
  request.npu_sram = sram_for_npu(options.board, budget, nullptr);
  const Path destination = export_destination(options.output, request);

  Exported exported = export_model(request);
  if (request.npu_sram && !exported.vela_version.empty()) {
    const CompiledModel model =
        compile(load_model(exported.file, {}), {.tuning = {.goal = Goal::Ram}, .npu = options.exporting.npu});
    if (should_export_again(options.board, budget, model)) {
      request.npu_sram = sram_for_npu(options.board, budget, &model);
      exported = export_model(request);
    }
  }
  const FileBytes program = read_file(exported.file);
  write_output(destination, program_output("--output"), program.bytes);
  exported.file = destination;
  return {std::move(exported), program.bytes.size()};
}

std::string set_up_exporter(const PythonChoice& choice) {
  if (!choice.setup) bad_input("name the MODEL to export; see 'ptekit export --help'");
  return find_python(choice).program;
}

}  // namespace ptekit
