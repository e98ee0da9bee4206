// From PyTorch to a .pte or a bundle, by way of the Python package in python/.
//
// Each export is kept under the build root with fingerprints of all that it was made from, and is used again while
// those hold. Python is then not even asked to import PyTorch.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "export/python.h"

namespace ptekit {

struct ExportRequest {
  std::string model;   // see is_pytorch_model()
  std::string method;  // empty for forward
  std::string target;
  std::string system_config;  // these three are Vela's, for an Ethos-U; empty for the usual
  std::string memory_mode;
  std::string vela_config;
  std::optional<int64_t> npu_sram;  // that Vela may plan with
  bool quantize = true;
  std::string example_input;               // a file that replaces the model's own example
  std::string calibration;                 // a file or a folder
  std::vector<std::string> picture_flags;  // with which ptekit reads pictures among those samples
  bool calibrate_on_example = false;       // if there are no samples
  bool runs_only_its_cases = false;        // so the example will do as well
  int cases = 0;                           // the most cases to bundle; 0 makes a plain .pte
  std::optional<double> max_error;
  std::vector<std::string> int4;  // these three are patterns of module names
  std::vector<std::string> int16;
  std::vector<std::string> keep_float;
  bool explain = false;
  bool skip_npu_check = false;

  PythonChoice python;
  Path build_root;
  bool force = false;  // export even if nothing has changed
  bool verbose = false;
};

// How far one output of the written file is from eager PyTorch's.
struct ExportedOutput {
  double relative_error = 0;  // root mean square of the difference, over that of the output
  double largest_error = 0;
  double variation_lost = 0;  // by the part that loses most; 1 if that no longer follows the input
};

// How one layer was quantised. The figures are those of its result.
struct ExportedLayer {
  std::string name;
  std::string precision;  // "int8", "int16" or "float"
  double lowest = 0;
  double highest = 0;
  double clipped = 0;  // the share of its values
  std::optional<double>
      signal_to_noise;     // in decibels, with all layers up to it quantised; nothing if there is no noise
  double error_alone = 0;  // of the model's worst output, if this layer alone is int8
};

struct Exported {
  Path file;  // under the build root
  bool reused = false;
  std::string executorch_version;
  std::string vela_version;  // empty without an Ethos-U
  bool quantized = false;
  int activation_bits = 8;
  int calibration_samples = 0;
  int compared_samples = 0;
  bool ran_file = false;  // else ExecuTorch's reference stood in for ptekit's kernels
  int cases = 0;
  std::vector<ExportedOutput> outputs;
  std::map<std::string, int> float_operators;  // what stayed in float in an int8 model, and how often
  std::map<std::string, std::string> raised;   // the layers that are not int8, each with its precision and the reason
  std::map<std::string, std::string> on_core;  // those that the NPU does not run, each with the reason
  std::vector<ExportedLayer> layers;           // if an explanation was asked for
  std::vector<std::string> warnings;
};

std::span<const std::string_view> builtin_models();

// A .py, .pt2, .pt or .pth file, or the name of a built-in model where no file has that name.
bool is_pytorch_model(const std::string& model);

// Throws Differs if the file strays from PyTorch, or a delegate on the NPU model from its graph.
Exported export_model(const ExportRequest& request);

}  // namespace ptekit
