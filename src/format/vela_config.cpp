#include "format/vela_config.h"

#include <map>

#include "base/error.h"
#include "base/text.h"

namespace ptekit {
namespace {

using IniSections = std::map<std::string, std::map<std::string, std::string>>;

IniSections read_ini(std::string_view text) {
  IniSections sections;
  std::string section;
  for (const std::string& whole : split(text, '\n')) {
    const std::string_view line = trim(std::string_view(whole).substr(0, whole.find_first_of(";#")));
    if (line.starts_with('[') && line.ends_with(']')) {
      sections[section = line.substr(1, line.size() - 2)];
    } else if (const size_t sign = line.find_first_of("=:"); sign != std::string_view::npos) {
      sections[section][std::string(trim(line.substr(0, sign)))] = trim(line.substr(sign + 1));
    }
  }
  return sections;
}

}  // namespace

VelaMemoryMode read_vela_memory_mode(std::string_view config_text, const std::string& name) {
  IniSections sections = read_ini(config_text);
  std::map<std::string, std::string> values;
  for (std::string next = "Memory_Mode." + name; !next.empty();) {
    // A section is taken out as it is read, so one that inherits from itself is not found again.
    auto section = sections.extract(next);
    if (!section) bad_input("it has no section [{}]; name the file that the model was exported with", printable(next));
    next = section.mapped()["inherit"];
    values.merge(section.mapped());
  }
  VelaMemoryMode mode;
  for (const auto& [key, area] :
       {std::pair("const_mem_area", &mode.const_area), std::pair("arena_mem_area", &mode.arena_area),
        std::pair("cache_mem_area", &mode.cache_area)}) {
    if (values.contains(key)) *area = values.at(key);
    if (*area != "Axi0" && *area != "Axi1") bad_input("{} is '{}', not Axi0 or Axi1", key, printable(*area));
  }
  if (const auto size = values.find("arena_cache_size"); size != values.end()) {
    mode.cache_bytes = parse_size(size->second);
    if (!mode.cache_bytes) bad_input("arena_cache_size is '{}', not a number", printable(size->second));
  }
  return mode;
}

}  // namespace ptekit
