#include "report/simulate_view.h"

#include "base/text.h"
#include "driver/json.h"
#include "report/parts/npu.h"

namespace ptekit {

std::string simulation_text(const SimulationReport& report) {
  if (!report.exit_code) {
    std::vector<std::string> lines = split(report.failure, '\n');
    for (std::string& line : lines) line = printable(line);
    return fmt::format("ptekit: error: {}\n", join(lines, "\n"));
  }
  const std::string work =
      report.npu ? fmt::format(", after {} on the {}", counted(report.npu->jobs, "job"), report.target.npu) : "";
  return fmt::format("ptekit: the firmware exited with code {} on {}{}\n", *report.exit_code, printable(report.board),
                     work);
}

std::string simulation_json(const SimulationReport& report, const std::string& console) {
  Json json = new_report();
  json["status"] = !report.exit_code ? "error" : *report.exit_code == 0 ? "pass" : "fail";
  if (!report.exit_code) json["error"]["message"] = report.failure;
  json["target"] = report.target.name();
  json["board"] = report.board;
  json["exit_code"] = or_null(report.exit_code);
  json["console"] = console;
  json["npu"] = npu_work_json(report.npu, {});
  return to_text(json);
}

}  // namespace ptekit
