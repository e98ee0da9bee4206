#include "report/footprint_view.h"

#include "base/text.h"
#include "report/inspect_parts.h"

namespace ptekit {

std::string footprint_text(const Footprint& footprint, const Style& style) {
  const std::string_view about = footprint.estimated ? " (estimate)" : "";
  Table totals({left(), right(), left()});
  totals.add({"flash", with_commas(footprint.flash_bytes()),
              fmt::format("bytes: code {}{}, model {}", with_commas(footprint.code_bytes), about,
                          with_commas(footprint.image_bytes))});
  totals.add({"RAM", with_commas(footprint.ram_bytes()),
              fmt::format("bytes: arena {}, stack {}{}, static {}", with_commas(footprint.arena_bytes),
                          with_commas(footprint.stack_bytes), about, with_commas(footprint.static_bytes))});
  Table memories({left("memory"), right(footprint.estimated ? "estimate, with the runner" : "used, with the runner"),
                  right("of"), right("share")});
  for (const MemoryUse& use : footprint.memories) {
    memories.add({use.name, with_commas(use.used), with_commas(use.capacity), percent(use.used, use.capacity)});
  }
  return paragraphs({totals.render(style, 2), memories.render(style, 2)});
}

void add_footprint(Json& report, const Footprint& footprint) {
  report["estimated"] = footprint.estimated ? Json::array({"flash.code", "ram.stack", "ram.static"}) : Json::array();
  report["flash"] = {{"code", footprint.code_bytes}, {"model", footprint.image_bytes}};
  report["ram"] = {{"arena", footprint.arena_bytes},
                   {"stack", footprint.stack_bytes},
                   {"static", footprint.static_bytes},
                   {"total", footprint.ram_bytes()}};
  report["memories"] = json_list(footprint.memories, [](const MemoryUse& use) {
    return Json{{"name", use.name}, {"used", use.used}, {"capacity", use.capacity}};
  });
}

std::string device_name(const BuildSettings& settings) {
  if (settings.target.is_host()) return settings.target.name();
  return fmt::format("{} on {}", settings.target.name(), printable(settings.board.name));
}

}  // namespace ptekit
