// The short reports of `generate`, `audit` and `targets`.
#pragma once

#include "firmware/library.h"
#include "report/style.h"
#include "target/board.h"

namespace ptekit {

struct LibraryReport {
  Target target;
  const CompiledModel& model;
  Path folder;
  std::string name;
  const FileSet& files;
};

std::string library_report_text(const LibraryReport& report, const Style& style);
std::string library_report_json(const LibraryReport& report);

std::string audit_report_text(const Target& target, size_t instructions);
std::string audit_report_json(const Target& target, size_t instructions);

std::string targets_report_text(const std::vector<Board>& boards, const Style& style);
std::string targets_report_json(const std::vector<Board>& boards);

}  // namespace ptekit
