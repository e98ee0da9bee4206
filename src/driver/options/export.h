// How a PyTorch model is exported, by `export` and by each command that takes a .py.
#pragma once

#include "driver/options/preprocessing.h"
#include "export/export.h"
#include "frontend/executorch/npu_setup.h"

namespace ptekit {

struct ExportOptions {
  ExportRequest given;  // the part of a request that needs no translation
  NpuRequest npu;       // also applies to a model that is exported already, which must then agree with it
  bool keep_float = false;
  std::vector<std::string> weights;  // "int8", "int4" or "int4:PATTERN"
  std::optional<double> cases;
  PreprocessingOptions preprocessing;  // of calibration samples and, if the command reads any, of inputs
  bool reads_inputs = false;

  // Throws if options for pictures were given that neither the inputs nor the calibration could use.
  Preprocessing preprocessing_for(bool has_pictures) const;

  // `bundle` asks for test cases, whether or not --cases was given.
  ExportRequest request(const std::string& model, const std::string& target, const Path& build_root, bool bundle) const;

  // For a model that is already exported: throws if a flag was given that would then do nothing.
  void refuse_for(const std::string& model) const;
};

}  // namespace ptekit
