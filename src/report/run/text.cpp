#include <algorithm>

#include "base/text.h"
#include "report/parts/budget.h"
#include "report/parts/footprint.h"
#include "report/parts/npu.h"
#include "report/parts/raw_files.h"
#include "report/parts/time.h"
#include "report/profile/steps.h"
#include "report/run/outputs.h"
#include "report/run/views.h"
#include "report/text/table.h"

namespace ptekit {
namespace {

// Paths under the working directory are shown relative to it.
std::string short_path(const Path& path) {
  const Path relative = path.lexically_relative(std::filesystem::current_path());
  return relative.empty() || *relative.begin() == ".." ? path : relative;
}

void add_sizes(Table& table, const Firmware& firmware, const RunReport& report) {
  const uint64_t image = report.model().image.size();
  table.add({"flash", fmt::format("{} bytes: code {}, model {}", with_commas(firmware.code_bytes + image),
                                  with_commas(firmware.code_bytes), with_commas(image))});
  table.add({"RAM", fmt::format("{} bytes: arena {}, stack {}, static {}", with_commas(firmware.ram_bytes()),
                                with_commas(firmware.working_bytes()), with_commas(firmware.stack_bytes),
                                with_commas(firmware.static_bytes))});
  if (report.calls.empty()) table.add({"fits", fit_text(firmware.memories)});
  if (const Board& board = firmware.settings.board; board.is_relinked) {
    table.add({"map", fmt::format("relinked on the map of {} for QEMU, within the limits of {}", board.qemu_stand_in,
                                  board.name)});
  }
  table.add({"ELF", short_path(firmware.path)});
  if (!firmware.image_path.empty()) {
    table.add(
        {"image", fmt::format("{}, for {:#010x}", short_path(firmware.image_path), *firmware.settings.image_address)});
  }
}

void add_flash_files(Table& table, const Firmware& firmware) {
  const Board& board = firmware.settings.board;
  for (const FlashFile& file : firmware.flash_files) {
    if (file.memory.empty()) {
      table.add({file.path.extension().string().substr(1), short_path(file.path)});
      continue;
    }
    const bool is_lost = board.memory(file.memory).writable && !board.memory(board.vector_memory).writable;
    table.add({"bin", fmt::format("{}, for {} at {:#010x}{}", short_path(file.path), file.memory, file.address,
                                  is_lost ? ", which is RAM: load it before each start" : "")});
  }
}

}  // namespace

std::string bundle_verdict_lines(const RunReport& report) {
  std::string text;
  for (size_t k = 0; k < report.calls.size() && report.source == InputSource::Bundle; ++k) {
    text += fmt::format("TEST: BundleIO index[{}] Test_result: {}\n", k, report.calls[k].passed() ? "PASS" : "FAIL");
  }
  return text;
}

std::string run_report_text(const RunReport& report, const Style& style) {
  const CheckedCall* last = report.calls.empty() ? nullptr : &report.calls.back();
  std::string text =
      report.lists_steps && last != nullptr ? step_table(report.profile_of(report.calls.size() - 1), style) : "";
  text += bundle_verdict_lines(report);

  const std::string status = upper_case(report.status());
  text +=
      fmt::format("{} {} {}", status == "FAIL" ? style.bad(status) : style.good(status), last != nullptr ? "on" : "for",
                  report.host_flow ? report.host_flow->target : report.target.name());
  if (report.firmware) {
    const BuildSettings& settings = report.firmware->settings;
    text += printable(fmt::format(" ({}, {}, {})", settings.board.name, settings.toolchain, settings.build_type));
    if (report.sim == "fvp") text += " in Arm's FVP";
    if (report.sim == "probe") text += " through a probe";
  } else if (report.model().npu) {
    text += " (host)";
  }

  Table table({left(), left()});
  if (report.source == InputSource::Ones) table.add({"inputs", "all ones; give others with --input"});
  add_raw_files(table, report.raw_files);
  add_outputs(table, report);
  if (last != nullptr && report.sim == "probe") add_measured(table, last->result);
  if (last != nullptr && last->result.cost) add_time(table, *last->result.cost, report.timing);
  if (last != nullptr && last->result.npu)
    add_npu_work(table, *last->result.npu, report.model().npu.value(), report.timing);
  if (report.model().npu) add_npu_setup(table, *report.model().npu);
  if (report.firmware) {
    add_sizes(table, *report.firmware, report);
    add_flash_files(table, *report.firmware);
    const std::string& note = report.firmware->settings.board.note;
    const bool is_for_chip = !report.firmware->flash_files.empty() || report.sim == "probe";
    if (is_for_chip && !note.empty()) table.add({"note", note});
  } else if (report.host_flow) {
    table.add({"runner", report.host_flow->runner});
  } else {
    table.add({"model", with_commas(report.model().image.size()) + " bytes"});
    table.add({"arena", with_commas(working_bytes(report.model())) + " bytes"});
  }
  if (!report.intermediates.empty()) table.add({"intermediates", short_path(report.intermediates)});
  for (const BudgetCheck& check : report.budgets) table.add({"budget", budget_text(check)});
  text += "\n" + table.render(style, 2);
  if (last == nullptr && report.firmware && report.model().npu) text += "\n" + region_table(*report.firmware, style);
  return last == nullptr && report.firmware ? text + "\n" + memory_table(report.firmware->memories, false, style, 0)
                                            : text;
}

}  // namespace ptekit
