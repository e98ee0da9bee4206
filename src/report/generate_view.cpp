#include "report/generate_view.h"

#include "base/text.h"
#include "base/tools.h"
#include "driver/json.h"
#include "firmware/library_stack.h"
#include "firmware/toolchain.h"
#include "report/parts/npu.h"
#include "report/parts/raw_files.h"
#include "report/text/table.h"

namespace ptekit {
namespace {

Json library_ports_json(const std::vector<Port>& ports) {
  return json_list(ports, [](const Port& port) {
    Json json = to_json(port.type);
    json["quantization"] = to_json(port.quantization);
    if (!port.name.empty()) json["name"] = port.name;
    return json;
  });
}

std::optional<uint32_t> stack_of_task(const LibraryReport& report) {
  if (report.options.target.is_host()) return std::nullopt;
  return task_stack(report.model, report.options.target).for_run;
}

Path header_of(const LibraryReport& report) {
  return report.folder / library_header_path(report.name, report.options.format);
}

}  // namespace

std::string library_warnings(const LibraryReport& report) {
  if (!report.lacks_precompiled_code()) return "";
  return fmt::format(
      "ptekit: warning: without {}, the library is not precompiled, and Arduino's own cores cannot build it; on "
      "Debian: apt install {}\n",
      kArmGcc.names.front(), kArmGcc.debian_package);
}

std::string library_report_text(const LibraryReport& report, const Style& style) {
  Table table({left(), left()});
  table.add({"header", header_of(report)});
  table.add({"sources", report.folder / "sources.txt"});
  table.add({"image", with_commas(report.model.image.size()) + " bytes"});
  table.add({"arena", with_commas(report.model.region_bytes[PTEKIT_ARENA]) + " bytes"});
  for (size_t part = 1; part < kArenaRegions.size(); ++part) {
    const uint32_t bytes = report.model.region_bytes[kArenaRegions[part]];
    if (bytes > 0) table.add({fmt::format("arena{}", part + 1), with_commas(bytes) + " bytes"});
  }
  table.add({"state", with_commas(report.model.region_bytes[PTEKIT_STATE]) + " bytes"});
  if (const auto stack = stack_of_task(report))
    table.add({"stack", with_commas(*stack) + " bytes at most, for a task"});
  if (report.model.npu) {
    table.add({"NPU scratch", with_commas(report.model.region_bytes[PTEKIT_NPU_SCRATCH]) + " bytes"});
    table.add({"fast scratch", with_commas(report.model.region_bytes[PTEKIT_FAST_SCRATCH]) + " bytes"});
    add_npu_setup(table, *report.model.npu);
  }
  if (!report.self_test_reference.empty()) {
    table.add({"self-test", fmt::format("{} bytes, with outputs from the {}",
                                        with_commas(report.options.self_test.size()), report.self_test_reference)});
  }
  add_raw_files(table, report.raw_files);
  table.add({"kernels", with_commas(report.model.kernels.size())});
  if (!report.options.target.is_host()) table.add({"compile with", join(target_flags(report.options.target), " ")});
  return fmt::format("{} {} for {}\n{}", style.good("GENERATED"), counted(report.files.size(), "file"),
                     report.options.target.name(), table.render(style, 2));
}

std::string library_report_json(const LibraryReport& report) {
  const CompiledModel& model = report.model;
  Json json = new_report();
  json["status"] = "generated";
  json["target"] = report.options.target.name();
  json["folder"] = report.folder.string();
  json["header"] = header_of(report).string();
  json["compile_flags"] = report.options.target.is_host() ? Json::array() : Json(target_flags(report.options.target));
  json["self_test"] = report.self_test_reference.empty()
                          ? Json()
                          : Json{{"bytes", report.options.self_test.size()}, {"reference", report.self_test_reference}};
  json["raw_files"] = raw_files_json(report.raw_files);
  json["flash"] = {{"model", model.image.size()}};
  json["regions"] = {{"arena", model.region_bytes[PTEKIT_ARENA]}, {"state", model.region_bytes[PTEKIT_STATE]}};
  for (size_t part = 1; part < kArenaRegions.size(); ++part) {
    json["regions"][fmt::format("arena{}", part + 1)] = model.region_bytes[kArenaRegions[part]];
  }
  json["stack"] = or_null(stack_of_task(report));
  json["precompiled"] = report.options.is_precompiled;
  json["npu"] = npu_json(model);
  json["entries"] = json_list(model.entries, [](const CompiledEntry& entry) {
    return Json{{"method", entry.method},
                {"inputs", library_ports_json(entry.inputs)},
                {"outputs", library_ports_json(entry.outputs)}};
  });
  json["kernels"] = json_list(model.kernels, [](const Kernel& kernel) { return kernel.name; });
  json["files"] = json_list(report.files, [](const auto& file) { return file.first; });
  return to_text(json);
}

}  // namespace ptekit
