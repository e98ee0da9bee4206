// Generates a model as a library: one folder with the image, the sources that it needs and a header for C.
#pragma once

#include <map>
#include <string>

#include "base/output.h"
#include "compile/compile.h"
#include "target/target.h"

namespace ptekit {

enum class ImageForm {
  Source,    // an array in a source file, which any build system can compile
  Separate,  // left out, with all else that differs between two models of the same kernels
};

// The ecosystem whose manifest is added to the CMakeLists.txt and the list of sources.
enum class LibraryFormat { Plain, Zephyr, Cmsis, Arduino };

// Whose code programs an Ethos-U's registers.
enum class NpuDriver { BuiltIn, Arm };

// Names of linker sections, by the part that goes there: "image", "arena", "npu-scratch" and so on.
using Sections = std::map<std::string, std::string>;

// What only ImageForm::Source has a use for.
struct LibraryOptions {
  Target target;
  LibraryFormat format = LibraryFormat::Plain;
  Sections sections;
  Bytes self_test;  // from encode_cases(); empty for none
  NpuDriver npu_driver = NpuDriver::BuiltIn;
  bool is_precompiled = false;  // for Arduino; it takes the cross compiler
};

// Reads words such as "image=.ext_flash". Throws BadInput for a part that the model lacks, or an unsafe name.
Sections parse_sections(const std::vector<std::string>& words, const CompiledModel& model);

// `name` starts the library's identifiers. Throws BadInput unless it is one itself.
FileSet generate_library(const CompiledModel& model, const std::string& name, ImageForm form,
                         const LibraryOptions& options = {});

// Where in the library its header is.
Path library_header_path(const std::string& name, LibraryFormat format);

// Leaves unchanged files untouched, so that nothing is rebuilt for them.
void write_files(const Path& folder, const FileSet& files);

// As write_files(), for a folder of the user's, which holds one model.
void write_library(const Path& folder, const std::string& name, const FileSet& files);

}  // namespace ptekit
