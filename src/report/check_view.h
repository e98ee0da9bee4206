// The views of `ptekit check`.
#pragma once

#include "analyse/hazards.h"
#include "firmware/footprint.h"
#include "report/style.h"

namespace ptekit {

struct CheckReport {
  std::string file;
  BuildSettings settings;
  Hazards hazards;                     // its findings include why the model does not compile or fit
  std::optional<Footprint> footprint;  // if it compiles for a device

  bool passed() const;
};

std::string check_text(const CheckReport& report, const Style& style);
std::string check_json(const CheckReport& report);

}  // namespace ptekit
