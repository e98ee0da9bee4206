#include "driver/json.h"
#include "report/export_view.h"
#include "report/parts/budget.h"
#include "report/parts/footprint.h"
#include "report/parts/npu.h"
#include "report/parts/raw_files.h"
#include "report/parts/time.h"
#include "report/profile/steps.h"
#include "report/run/views.h"

namespace ptekit {
namespace {

Json comparison_json(const Comparison& comparison) {
  return {{"passed", comparison.passed()},
          {"atol", comparison.tolerance.atol},
          {"rtol", comparison.tolerance.rtol},
          {"mismatches", comparison.mismatches},
          {"worst",
           {{"index", comparison.worst_index},
            {"got", comparison.got},
            {"expected", comparison.expected},
            {"error", comparison.error},
            {"error_in_steps", or_null(comparison.error_in_steps)}}}};
}

Json checked_call_json(const CompiledEntry& entry, const CheckedCall& call, const TimingBasis& timing) {
  Json outputs = Json::array();
  for (size_t i = 0; i < entry.outputs.size(); ++i) {
    Json output = to_json(entry.outputs[i].type);
    output["quantization"] = to_json(entry.outputs[i].quantization);
    if (!entry.outputs[i].name.empty()) output["name"] = entry.outputs[i].name;
    output["comparison"] = call.comparisons.empty() ? Json() : comparison_json(call.comparisons[i]);
    outputs.push_back(output);
  }
  Json json = {{"method", entry.method},
               {"status", call.comparisons.empty() ? "ran"
                          : call.passed()          ? "pass"
                                                   : "fail"}};
  add_time(json, call.result.cost, timing);
  json["measured"] = measured_json(call.result.measured);
  json["stack_used"] = or_null(call.result.stack_used);
  json["npu"] = npu_work_json(call.result.npu, timing);
  json["outputs"] = outputs;
  return json;
}

void add_flash_files_json(Json& json, const Firmware& firmware) {
  json["bin"] = json["hex"] = json["uf2"] = nullptr;
  json["flash_files"] = json_list(firmware.flash_files, [&](const FlashFile& file) {
    const std::string format = file.path.extension().string().substr(1);
    if (file.path.stem() == firmware.path.stem()) json[format] = file.path.string();
    return Json{{"path", file.path.string()},
                {"format", format},
                {"memory", file.memory.empty() ? Json() : Json(file.memory)},
                {"address", file.address},
                {"bytes", file.bytes}};
  });
}

void add_firmware_json(Json& json, const Firmware& firmware) {
  json["elf"] = firmware.path.string();
  json["flash"]["code"] = firmware.code_bytes;
  json["ram"] = {{"arena", firmware.working_bytes()},
                 {"stack", firmware.stack_bytes},
                 {"static", firmware.static_bytes},
                 {"total", firmware.ram_bytes()}};
  json["board"] = firmware.settings.board.name;
  json["relinked_on"] = firmware.settings.board.is_relinked ? Json(firmware.settings.board.qemu_stand_in) : Json();
  json["regions"] = regions_json(firmware);
  json["float_abi"] = name_of(firmware.settings.target.float_abi);
  json["toolchain"] = firmware.settings.toolchain;
  json["build_type"] = firmware.settings.build_type;
  json["image"] = firmware.image_path.empty() ? Json() : Json(firmware.image_path.string());
  json["image_address"] = or_null(firmware.settings.image_address);
  add_memories(json, firmware.memories);
  json["board_note"] = firmware.settings.board.note.empty() ? Json() : Json(firmware.settings.board.note);
  add_flash_files_json(json, firmware);
}

}  // namespace

std::string run_report_json(const RunReport& report) {
  const CompiledModel& model = report.model();
  Json json = new_report();
  json["status"] = report.status();
  json["target"] = report.target.name();
  json["elf"] = nullptr;
  const std::optional<Cost> cost = report.calls.empty() ? std::nullopt : report.calls.back().result.cost;
  add_time(json, cost, report.timing);
  json["measured"] = report.calls.empty() ? Json() : measured_json(report.calls.back().result.measured);
  json["timing"] = cost ? timing_json(report.timing) : Json();
  json["flash"] = {{"code", 0}, {"model", model.image.size()}};
  json["ram"] = {{"arena", working_bytes(model)}, {"stack", 0}, {"static", 0}, {"total", working_bytes(model)}};
  if (report.firmware) add_firmware_json(json, *report.firmware);
  if (report.host_flow) {
    json["target"] = report.host_flow->target;
    json["runner"] = report.host_flow->runner;
    json["flash"]["model"] = json["ram"]["arena"] = json["ram"]["total"] = 0;
  }
  if (report.exported) json["export"] = export_json(*report.exported);
  json["sim"] = report.sim.empty() ? Json() : Json(report.sim);
  json["intermediates"] =
      report.intermediates.empty() ? Json() : Json(std::filesystem::absolute(report.intermediates).string());
  json["raw_files"] = raw_files_json(report.raw_files);
  json["budgets"] = json_list(report.budgets, budget_json);
  json["npu"] = npu_json(model);
  json["kernels"] = json_list(model.kernels, [](const Kernel& kernel) { return kernel.name; });
  json["calls"] = json_list(report.calls, [&](const CheckedCall& call) {
    return checked_call_json(model.entries[call.entry], call, report.timing);
  });
  if (report.lists_steps && !report.calls.empty()) add_steps(json, report.profile_of(report.calls.size() - 1));
  return to_text(json);
}

}  // namespace ptekit
