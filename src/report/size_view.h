// The views of `ptekit size`.
#pragma once

#include "analyse/file_size.h"
#include "base/error.h"
#include "firmware/footprint.h"
#include "report/style.h"

namespace ptekit {

struct FirmwareSize {
  BuildSettings settings;
  CompiledModel model;
  Footprint footprint;
  std::optional<Error> failure;  // why there is no firmware to measure
};

struct SizeReport {
  std::string name;
  FileSize file;
  std::optional<FirmwareSize> firmware;
};

// Unless `all` is set, each list shows only its largest entries.
std::string size_text(const SizeReport& report, bool all, const Style& style);
std::string size_json(const SizeReport& report);

}  // namespace ptekit
