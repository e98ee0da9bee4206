#include "driver/build.h"

#include "base/error.h"
#include "base/output.h"
#include "base/text.h"
#include "firmware/flash_files.h"
#include "sim/probe/probe.h"

namespace ptekit {
namespace {

void copy_firmware_to(const Path& folder, const CompiledModel& model, Firmware& firmware) {
  const TemporaryFolder draft;
  firmware.path = draft.path() / "ptekit_runner.elf";
  write_file(firmware.path, firmware.bytes);
  if (!firmware.image_path.empty()) {
    firmware.image_path = draft.path() / "ptekit_image.bin";
    write_file(firmware.image_path, model.image);
  }
  firmware.flash_files = write_flash_files(firmware, firmware.path, firmware.image_path);

  FileSet files;
  const auto take = [&](Path& file) {
    files[file.filename()] = read_text(file);
    file = folder / file.filename();
  };
  take(firmware.path);
  if (!firmware.image_path.empty()) take(firmware.image_path);
  for (FlashFile& file : firmware.flash_files) take(file.path);
  OutputFolder::for_results(folder, "build").write(files);
}

}  // namespace

RunReport build_model(const BuildOptions& options, const Listener& listener) {
  const BuildSettings settings = options.runner.settings(options.model, options.model.choose_target());
  if (settings.target.is_host()) bad_input("the host target has no firmware; use 'ptekit run', or name a Cortex-M");
  check_npu_is_wired(settings.board, settings.target);
  const Budget budget = options.budget.parse();
  std::optional<Firmware> firmware;
  const auto workload = options.runner.prepare(options.model, options.runner.request(Purpose::Build), settings,
                                               budget.ram, firmware, listener);
  if (!firmware)
    firmware = concerning(printable(options.model.model), [&] { return options.runner.build(*workload, settings); });
  if (!options.output.empty()) copy_firmware_to(std::filesystem::absolute(options.output), workload->model, *firmware);
  if (options.runner.probe) options.runner.connect_probe().load(*firmware, workload->model).write_other_ram();
  RunReport report{
      .target = settings.target, .workload = workload, .firmware = std::move(firmware), .exported = workload->exported};
  report.budgets = check_budget(budget, workload->model, report.firmware, {});
  return report;
}

}  // namespace ptekit
