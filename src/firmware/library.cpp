#include "firmware/library.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "firmware/library_arduino.h"
#include "firmware/library_header.h"
#include "firmware/library_manifests.h"
#include "firmware/library_sources.h"

namespace ptekit {
namespace {

bool is_section_name(std::string name) {
  std::ranges::replace(name, '.', '_');
  return !name.empty() && is_identifier("a" + name);
}

}  // namespace

Sections parse_sections(const std::vector<std::string>& words, const CompiledModel& model) {
  const std::vector<std::string> parts = placeable_parts(model);
  Sections sections;
  for (const std::string& word : words) {
    const size_t equals = word.find('=');
    const std::string part = word.substr(0, equals);
    if (equals == std::string::npos || std::ranges::count(parts, part) == 0) {
      bad_input("--section {}: expected PART=SECTION, where this model's parts are {}", printable(word), join(parts));
    }
    if (!is_section_name(word.substr(equals + 1))) {
      bad_input("--section {}: a section's name is made of letters, digits, '.' and '_'", printable(word));
    }
    if (!sections.emplace(part, word.substr(equals + 1)).second) bad_input("--section names {} twice", part);
  }
  return sections;
}

FileSet generate_library(const CompiledModel& model, const std::string& name, ImageForm form,
                         const LibraryOptions& options) {
  if (!is_identifier(name) || macro_prefix(name) == "PTEKIT" || macro_prefix(name) == "PTEKIT_NPU") {
    bad_input("the name '{}' must be a C identifier that starts with a letter, other than ptekit and ptekit_npu",
              printable(name));
  }
  FileSet sources = shared_sources(model, name, options);
  if (form == ImageForm::Source) {
    sources[name + ".h"] = library_header(model, name, options);
    add_model_sources(model, name, options, sources);
  }
  FileSet files = options.format == LibraryFormat::Arduino ? arduino_files(sources, name, options) : std::move(sources);
  files.merge(library_manifests(model, name, form, options, files));
  if (options.is_precompiled) files.merge(arduino_forwarders(files));
  return files;
}

Path library_header_path(const std::string& name, LibraryFormat format) {
  return Path(format == LibraryFormat::Arduino ? kArduinoSources : "") / (name + ".h");
}

void write_files(const Path& folder, const FileSet& files) {
  for (const auto& [path, contents] : files) write_if_changed(folder / path, bytes_of(contents));
}

void write_library(const Path& folder, const std::string& name, const FileSet& files) {
  constexpr std::string_view kImageSuffix = "_image.cpp";
  const OutputFolder output = OutputFolder::for_sources(folder);
  for (const Path earlier : output.earlier_files()) {
    const std::string file = earlier.filename();
    if (!file.ends_with(kImageSuffix) || file == name + std::string(kImageSuffix)) continue;
    bad_input(
        "{} holds the model '{}', which '{}' would replace; give each model a folder of its own, or delete that one",
        printable(folder.string()), printable(file.substr(0, file.size() - kImageSuffix.size())), name);
  }
  output.write(files);
}

}  // namespace ptekit
