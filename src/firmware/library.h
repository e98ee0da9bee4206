// Generates a model as a library: one folder with the image, the sources that it needs and a header for C.
#pragma once

#include <map>
#include <string>

#include "base/file.h"
#include "compile/compile.h"

namespace ptekit {

// Contents by relative path.
using FileSet = std::map<std::string, std::string>;

enum class ImageForm {
  Source,    // an array in a source file, which any build system can compile
  Separate,  // left out, with all else that differs between two models of the same kernels
};

// `name` starts the library's identifiers. Throws BadInput unless it is one itself.
FileSet generate_library(const CompiledModel& model, const std::string& name, ImageForm form);

// Leaves unchanged files untouched, so that nothing is rebuilt for them.
void write_files(const Path& folder, const FileSet& files);

// As write_files(), for a folder of the user's. It removes what an earlier call wrote and this one does not, and
// refuses to replace a file that no call wrote.
void write_library(const Path& folder, const FileSet& files);

}  // namespace ptekit
