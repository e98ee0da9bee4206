// The views of `ptekit size`.
#pragma once

#include "analyse/file_size.h"
#include "report/style.h"

namespace ptekit {

// Unless `all` is set, each list shows only its largest entries.
std::string size_text(const std::string& name, const FileSize& size, bool all, const Style& style);
std::string size_json(const std::string& name, const FileSize& size);

}  // namespace ptekit
