#include "report/size_view.h"

#include <algorithm>

#include "analyse/value_text.h"
#include "base/text.h"
#include "report/inspect_parts.h"

namespace ptekit {
namespace {

constexpr size_t kLargestShown = 8;

Table part_table(const FileSize& size) {
  Table table({right("bytes"), right("share"), left("part")});
  const auto add = [&](uint64_t bytes, std::string name) {
    std::ranges::replace(name, '_', ' ');
    table.add({with_commas(bytes), percent(bytes, size.total), std::move(name)});
  };
  for (const PartSize& part : size.parts) add(part.bytes, std::string(name_of(part.part)));
  add(size.total, "total");
  return table;
}

Table item_table(const FileSize& size, const std::string& title, std::initializer_list<FilePart> parts, bool all) {
  Table table({right("bytes"), left(title), left("type"), left("name"), left("same as")});
  size_t count = 0;
  uint64_t bytes_left_out = 0;
  for (const StoredItem& item : size.items) {
    if (std::ranges::count(parts, item.part) == 0) continue;
    if (++count > kLargestShown && !all) {
      bytes_left_out += item.data.size();
      continue;
    }
    table.add({with_commas(item.data.size()), item.label, item.type ? type_with_order(*item.type) : "", item.name,
               item.duplicate_of});
  }
  if (bytes_left_out > 0) table.add({with_commas(bytes_left_out), with_commas(count - kLargestShown) + " more"});
  return table;
}

Json stored_item_json(const StoredItem& item) {
  Json json = {{"label", item.label}, {"part", name_of(item.part)}, {"bytes", item.data.size()}};
  if (!item.name.empty()) json["name"] = item.name;
  if (item.type) json.update(to_json(*item.type));
  if (item.part == FilePart::DuplicateConstants) json["duplicate_of"] = item.duplicate_of;
  return json;
}

}  // namespace

std::string size_text(const std::string& name, const FileSize& size, bool all, const Style& style) {
  return style.heading(printable(name)) + '\n' +
         paragraphs({
             part_table(size).render(style, 2),
             item_table(size, "constant", {FilePart::Constants, FilePart::InitialState, FilePart::NamedData}, all)
                 .render(style, 2),
             item_table(size, "unreferenced", {FilePart::UnreferencedConstants}, all).render(style, 2),
             item_table(size, "duplicate", {FilePart::DuplicateConstants}, all).render(style, 2),
         });
}

std::string size_json(const std::string& name, const FileSize& size) {
  Json report = file_report(name);
  report["bytes"] = size.total;
  report["parts"] = json_list(
      size.parts, [](const PartSize& part) { return Json{{"name", name_of(part.part)}, {"bytes", part.bytes}}; });
  report["constants"] = json_list(size.items, stored_item_json);
  return to_text(report);
}

}  // namespace ptekit
