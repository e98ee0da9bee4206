#include "driver/options/export.h"

#include <cmath>

#include "base/error.h"
#include "base/text.h"

namespace ptekit {
namespace {

constexpr int kDefaultCases = 4;
constexpr int kMostCases = 1000;

}  // namespace

Preprocessing ExportOptions::preprocessing_for(bool has_pictures) const {
  Preprocessing parsed = preprocessing.parse();
  parsed.check_applies(has_pictures || !given.calibration.empty());
  return parsed;
}

ExportRequest ExportOptions::request(const std::string& model, const std::string& target, const Path& build_root,
                                     bool bundle) const {
  if (cases && !(*cases >= 1 && *cases <= kMostCases && *cases == std::floor(*cases))) {
    bad_input("--cases takes a whole number from 1 to {}, not {}", kMostCases, *cases);
  }
  if (given.max_error && !(*given.max_error >= 0 && std::isfinite(*given.max_error))) {
    bad_input("--max-error takes a fraction of 0 or more, such as 0.05 for 5%, not {}", *given.max_error);
  }
  if (keep_float && (given.explain || !weights.empty() || !given.int16.empty() || !given.keep_float.empty())) {
    bad_input(
        "--float quantises nothing, so --int16, --keep-float, --weights and --explain cannot apply; leave it or them "
        "out");
  }
  preprocessing_for(reads_inputs);
  ExportRequest request = given;
  if (!given.calibration.empty()) request.picture_flags = preprocessing.picture_flags();
  for (const std::string& choice : weights) {
    if (choice != "int8" && choice != "int4" && !choice.starts_with("int4:"))
      bad_input("--weights takes int8, int4 or int4:PATTERN, not '{}'", printable(choice));
    if (choice != "int8") request.int4.push_back(choice == "int4" ? "*" : choice.substr(choice.find(':') + 1));
  }
  request.model = model;
  request.target = target;
  request.system_config = npu.system_config;
  request.memory_mode = npu.memory_mode;
  request.vela_config = npu.config_file;
  request.build_root = build_root;
  request.quantize = !keep_float;
  if (cases || bundle) request.cases = static_cast<int>(cases.value_or(kDefaultCases));
  return request;
}

void ExportOptions::refuse_for(const std::string& model) const {
  const std::vector<std::string> for_pictures = preprocessing.picture_flags();
  if (!reads_inputs && !for_pictures.empty()) {
    bad_input("{}: is exported already, and this command takes {} only for --calibration", model,
              printable(for_pictures[0]));
  }
  const std::pair<const char*, bool> flags[] = {{"--float", keep_float},
                                                {"--calibration", !given.calibration.empty()},
                                                {"--calibrate-on-example", given.calibrate_on_example},
                                                {"--example-input", !given.example_input.empty()},
                                                {"--cases", cases.has_value()},
                                                {"--max-error", given.max_error.has_value()},
                                                {"--int16", !given.int16.empty()},
                                                {"--keep-float", !given.keep_float.empty()},
                                                {"--weights", !weights.empty()},
                                                {"--explain", given.explain},
                                                {"--skip-npu-check", given.skip_npu_check}};
  for (const auto& [flag, is_given] : flags) {
    if (is_given) bad_input("{}: is exported already, so {} cannot apply; give the .py or .pt2 instead", model, flag);
  }
}

}  // namespace ptekit
