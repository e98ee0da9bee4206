// A PyTorch model as a .pte, or with test cases as a .bpte.
#pragma once

#include "driver/options/budget.h"
#include "driver/options/export.h"
#include "target/target.h"

namespace ptekit {

struct ExportFileOptions {
  std::string model;
  std::string target{kDefaultTarget};
  std::string output;
  std::string build_root = "ptekit-build";
  bool bundle = false;
  std::string board;  // these two give Vela its SRAM
  BudgetOptions budget;
  ExportOptions exporting;
};

struct ExportedFile {
  Exported exported;  // its file is the one that was written
  uint64_t bytes = 0;
};

ExportedFile export_to_file(const ExportFileOptions& options);

// For a command without a model. Returns the Python that will export.
std::string set_up_exporter(const PythonChoice& choice);

}  // namespace ptekit
