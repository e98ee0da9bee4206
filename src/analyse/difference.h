// What changed between two files.
#pragma once

#include "format/model_file.h"

namespace ptekit {

enum class ChangeArea { Interface, Operators, Instructions, Delegates, Weights, Cases, Sizes };

// "interface", "operators" and so on.
std::string_view name_of(ChangeArea area);

// Something added has no `before`, and something removed no `after`. Data that changed has a `detail`.
struct Change {
  ChangeArea area = ChangeArea::Interface;
  std::string subject;  // "forward input 0"
  std::optional<std::string> before;
  std::optional<std::string> after;
  std::string detail;
};

// In order of area. Empty only if the files have the same bytes.
std::vector<Change> compare_files(const ModelFile& before, const ModelFile& after);

}  // namespace ptekit
