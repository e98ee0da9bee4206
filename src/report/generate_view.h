// The report of `generate`.
#pragma once

#include "driver/generate/generate.h"
#include "report/text/style.h"

namespace ptekit {

// For standard error; empty if there are none.
std::string library_warnings(const LibraryReport& report);

std::string library_report_text(const LibraryReport& report, const Style& style);
std::string library_report_json(const LibraryReport& report);

}  // namespace ptekit
