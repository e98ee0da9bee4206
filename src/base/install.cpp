#include "base/install.h"

#include "base/error.h"

namespace ptekit {
namespace {

Path program_folder() { return std::filesystem::read_symlink("/proc/self/exe").parent_path(); }

}  // namespace

std::string_view version() { return PTEKIT_VERSION; }

Path ptekit_program() { return program_folder() / "ptekit"; }

Path data_folder() {
  Path folder = program_folder().parent_path() / "share" / "ptekit";
  if (!std::filesystem::is_directory(folder / "device")) {
    fail(ExitCode::ToolFailed, "{} is missing; keep the program's bin and share folders side by side", folder.string());
  }
  return folder;
}

}  // namespace ptekit
