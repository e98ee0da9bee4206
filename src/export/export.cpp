#include "export/export.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/install.h"
#include "base/process.h"
#include "base/text.h"
#include "export/fingerprint.h"
#include "target/host_flow.h"
#include "target/target.h"

namespace ptekit {
namespace {

using nlohmann::json;

constexpr int kRecordVersion = 3;
constexpr std::array<std::string_view, 4> kBuiltinModels = {"qadd", "qadd2", "qops", "qlinear"};
constexpr std::array<std::string_view, 4> kPyTorchSuffixes = {".py", ".pt2", ".pt", ".pth"};

bool is_builtin(const std::string& model) { return std::ranges::count(kBuiltinModels, model) > 0; }

// "Arm/vela.ini" is how Vela's users name the file that comes with it.
bool has_own_vela_config(const ExportRequest& request) {
  return !request.vela_config.empty() && (request.vela_config != "Arm/vela.ini" || exists(Path(request.vela_config)));
}

// Chooses among the backends of python/ptekit_export/pipeline.py, and gives that one its settings.
json backend_for(const ExportRequest& request) {
  const Target target = is_host_flow(request.target) ? Target() : parse_target(request.target);
  if (!target.npu.empty()) {
    json settings = {{"backend", "ethos-u"},
                     {"npu", target.npu},
                     {"system_config", request.system_config},
                     {"memory_mode", request.memory_mode},
                     {"check_npu", !request.skip_npu_check}};
    if (has_own_vela_config(request)) settings["config"] = request.vela_config;
    if (request.npu_sram) settings["sram"] = std::max<int64_t>(*request.npu_sram, 0);
    return settings;
  }
  if (!request.system_config.empty() || !request.memory_mode.empty() || !request.vela_config.empty()) {
    bad_input(
        "--system-config, --memory-mode and --config are for an Ethos-U, and the target is {}; leave them out, or add "
        "one as in --target=ethos-u55-128",
        request.target);
  }
  if (request.target == kVgfTarget) return {{"backend", "vgf"}};
  if (is_tosa_target(request.target)) return {{"backend", "tosa"}, {"tosa_spec", request.target}};
  return {{"backend", "cortex-m"}};
}

void check_request(const ExportRequest& request) {
  if (!is_builtin(request.model)) {
    if (!is_pytorch_model(request.model)) {
      bad_input("{}: this is not a PyTorch model; give a {} file, or one of {}", request.model, join(kPyTorchSuffixes),
                join(kBuiltinModels));
    }
    read_file(request.model);  // says why a file cannot be read, before PyTorch takes seconds to start
  }
  if (!request.example_input.empty()) read_file(request.example_input);
  if (has_own_vela_config(request)) read_file(request.vela_config);
  const std::string& samples = request.calibration;  // may end in a colon and some columns
  if (!samples.empty() && !exists(Path(samples)) && !exists(Path(samples.substr(0, samples.rfind(':'))))) {
    bad_input("{}: there is no such file or folder of calibration samples", request.calibration);
  }
}

bool may_calibrate_on_example(const ExportRequest& request) {
  return request.calibrate_on_example || request.runs_only_its_cases;
}

// The fields of python/ptekit_export/request.py that decide the result.
json question_for(const ExportRequest& request) {
  json question = backend_for(request);
  question.update({{"model", request.model}, {"quantize", request.quantize}, {"cases", request.cases}});
  if (!request.method.empty()) question["method"] = request.method;
  if (!request.example_input.empty()) question["example_input"] = request.example_input;
  if (!request.calibration.empty()) question["calibration"] = request.calibration;
  if (!request.picture_flags.empty()) question["picture_flags"] = request.picture_flags;
  question.update({{"int4", request.int4},
                   {"int16", request.int16},
                   {"keep_float", request.keep_float},
                   {"explain", request.explain}});
  if (request.max_error) question["max_error"] = *request.max_error;
  return question;
}

std::string module_search_path() {
  const char* inherited = std::getenv("PYTHONPATH");
  return (data_folder() / "python").string() + (inherited && *inherited ? std::string(":") + inherited : "");
}

Path folder_for(const ExportRequest& request, const json& question, const Python& python) {
  const json key = {question, version(), python.program, std::filesystem::current_path(), module_search_path()};
  const uint64_t hash = hash_bytes(bytes_of(key.dump()));
  return request.build_root / "export" / fmt::format("{}-{:016x}", Path(request.model).stem().string(), hash);
}

json ask_python(const Python& python, json question, const ExportRequest& request, const Path& file) {
  const TemporaryFolder scratch;
  const Path question_file = scratch.path() / "request.json";
  const Path answer_file = scratch.path() / "result.json";
  const Path output = scratch.path() / "program";
  question["output"] = output;
  question["ptekit"] = ptekit_program();
  question["calibrate_on_example"] = may_calibrate_on_example(request);
  question["verbose"] = request.verbose;
  write_file(question_file, bytes_of(question.dump()));

  ProcessOptions options{.environment = python.environment, .show_errors = true};
  options.environment.push_back("PYTHONPATH=" + module_search_path());
  options.environment.emplace_back("PYTHONSAFEPATH=1");  // a user's random.py must not stand in for Python's
  const ProcessResult result =
      run_process({python.program, "-m", "ptekit_export", question_file, answer_file}, options);
  if (!exists(answer_file) && result.exit_code == 128 + SIGKILL) {
    fail(ExitCode::ToolFailed,
         "the system killed Python, most likely because memory ran out; close other programs, or use fewer --jobs or "
         "calibration samples");
  }
  if (!exists(answer_file)) {
    fail(ExitCode::ToolFailed, "{} ended with status {} before the export was done", python.program.string(),
         result.exit_code);
  }
  json answer = json::parse(read_text(answer_file));
  if (const auto error = answer.find("error"); error != answer.end()) {
    throw Error(error->at("exit_code").get<ExitCode>(), error->at("message"));
  }
  write_file(file, read_file(output).bytes);
  return answer;
}

json record_of(const json& answer, const Path& file, std::filesystem::file_time_type started) {
  json record = {{"version", kRecordVersion}, {"report", answer.at("report")}, {"variables", json::object()}};
  for (const std::string path : answer.at("paths")) {
    // Python may have read a file before an edit that came while it worked.
    std::error_code error;
    const bool edited = is_regular_file(Path(path), error) && last_write_time(Path(path), error) > started &&
                        last_write_time(Path(path), error) <= std::filesystem::file_time_type::clock::now();
    record["paths"][path] = edited ? "edited meanwhile" : path_fingerprint(path);
  }
  record["paths"][absolute(file)] = path_fingerprint(file);
  for (const std::string name : answer.at("variables")) record["variables"][name] = variable_fingerprint(name);
  return record;
}

Exported described(const json& report, const Path& file) {
  Exported exported{.file = file,
                    .executorch_version = report.at("executorch"),
                    .vela_version = report.at("vela"),
                    .quantized = report.at("quantized"),
                    .activation_bits = report.at("activation_bits"),
                    .calibration_samples = report.at("calibration_samples"),
                    .compared_samples = report.at("compared_samples"),
                    .ran_file = report.at("ran_file"),
                    .cases = report.at("cases"),
                    .float_operators = report.at("float_operators"),
                    .raised = report.at("raised"),
                    .on_core = report.at("on_core"),
                    .warnings = report.at("warnings")};
  for (const json& output : report.at("outputs"))
    exported.outputs.push_back({output.at("relative"), output.at("largest"), output.at("variation_lost")});
  for (const json& layer : report.at("layers")) {
    const json& decibels = layer.at("signal_to_noise");
    exported.layers.push_back({layer.at("name"), layer.at("precision"), layer.at("lowest"), layer.at("highest"),
                               layer.at("clipped"), decibels.is_null() ? std::nullopt : std::optional<double>(decibels),
                               layer.at("error_alone")});
  }
  return exported;
}

std::optional<Exported> earlier_export(const ExportRequest& request, const Path& record_file, const Path& file) try {
  if (!exists(record_file)) return std::nullopt;
  const json record = json::parse(read_text(record_file));
  if (record.at("version") != kRecordVersion || !record.at("paths").contains(absolute(file))) return std::nullopt;
  if (record.at("report").at("calibrated_on_example") == true && !may_calibrate_on_example(request))
    return std::nullopt;
  for (const auto& [path, fingerprint] : record.at("paths").items()) {
    if (fingerprint != path_fingerprint(path)) return std::nullopt;
  }
  for (const auto& [name, fingerprint] : record.at("variables").items()) {
    if (fingerprint != variable_fingerprint(name)) return std::nullopt;
  }
  Exported exported = described(record.at("report"), file);
  exported.reused = true;
  return exported;
} catch (const json::exception&) {
  return std::nullopt;  // a damaged record only costs an export
}

}  // namespace

std::span<const std::string_view> builtin_models() { return kBuiltinModels; }

bool is_pytorch_model(const std::string& model) {
  if (is_builtin(model)) return !is_regular_file(Path(model));
  return std::ranges::count(kPyTorchSuffixes, Path(model).extension().string()) > 0;
}

Exported export_model(const ExportRequest& request) {
  check_request(request);
  const json question = question_for(request);
  const Python python = find_python(request.python);

  const Path folder = folder_for(request, question, python);
  const Path file = folder / (Path(request.model).stem().string() + (request.cases > 0 ? ".bpte" : ".pte"));
  const Path record_file = folder / "record.json";
  const FileLock lock(folder / "lock");
  if (!request.force) {
    if (std::optional<Exported> earlier = earlier_export(request, record_file, file)) return *earlier;
  }

  std::filesystem::remove(record_file);
  const auto started = std::filesystem::file_time_type::clock::now();
  const json answer = concerning(request.model, [&] { return ask_python(python, question, request, file); });
  write_file(record_file, bytes_of(record_of(answer, file, started).dump(1)));
  return described(answer.at("report"), file);
}

}  // namespace ptekit
