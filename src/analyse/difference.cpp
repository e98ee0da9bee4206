#include "analyse/difference.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "analyse/facts.h"
#include "base/error.h"
#include "base/text.h"

namespace ptekit {
namespace {

// Nothing for the types whose elements ptekit cannot read as numbers.
std::optional<double> distance_at(DType dtype, ByteSpan before, ByteSpan after, int64_t index) {
  try {
    return std::abs(element_at(dtype, after, index) - element_at(dtype, before, index));
  } catch (const Error&) {
    return std::nullopt;
  }
}

// Empty if they are equal.
std::string describe_data_change(ByteSpan before, ByteSpan after, std::optional<DType> dtype) {
  if (std::ranges::equal(before, after)) return "";
  if (before.size() != after.size()) return "the data differs in size";
  const size_t size = dtype ? size_of(*dtype) : 1;
  const size_t count = before.size() / size;
  const bool numeric = dtype && distance_at(*dtype, before, after, 0);
  size_t changed = 0;
  double largest = 0;
  for (size_t i = 0; i < count; ++i) {
    if (std::memcmp(&before[i * size], &after[i * size], size) == 0) continue;
    ++changed;
    const double distance = numeric ? *distance_at(*dtype, before, after, i) : 0;
    if (std::isnan(distance) || distance > largest) largest = distance;
  }
  const std::string share =
      fmt::format("{} of {} {} differ", with_commas(changed), with_commas(count), dtype ? "values" : "bytes");
  return numeric ? fmt::format("{}, by up to {:.6g}", share, largest) : share;
}

struct FactIndex {
  explicit FactIndex(const ModelFile& file) : facts(list_facts(file)) {
    for (const Fact& fact : facts) {
      by_subject.emplace(std::pair<ChangeArea, std::string_view>(fact.area, fact.subject), &fact);
      subjects.insert(fact.subject);
    }
  }

  const Fact* counterpart(const Fact& fact) const {
    const auto found = by_subject.find({fact.area, fact.subject});
    return found == by_subject.end() ? nullptr : found->second;
  }

  // The parts of something that only one file has are not listed.
  bool has_parent_of(const Fact& fact) const { return fact.parent.empty() || subjects.contains(fact.parent); }

  std::vector<Fact> facts;
  std::map<std::pair<ChangeArea, std::string_view>, const Fact*> by_subject;
  std::set<std::string_view> subjects;
};

}  // namespace

std::string_view name_of(ChangeArea area) {
  constexpr std::string_view kNames[] = {"interface", "operators", "instructions", "delegates",
                                         "weights",   "cases",     "sizes"};
  return kNames[static_cast<size_t>(area)];
}

std::vector<Change> compare_files(const ModelFile& before, const ModelFile& after) {
  if (std::ranges::equal(before.bytes, after.bytes)) return {};
  const FactIndex old_facts(before);
  const FactIndex new_facts(after);
  std::vector<Change> changes;
  std::map<std::tuple<SpanKey, SpanKey, std::optional<DType>>, std::string> details;  // many tensors may share data
  for (const Fact& fact : old_facts.facts) {
    const Fact* other = new_facts.counterpart(fact);
    if (other == nullptr) {
      if (new_facts.has_parent_of(fact)) changes.push_back({fact.area, fact.subject, fact.text, std::nullopt});
    } else if (fact.text != other->text) {
      changes.push_back({fact.area, fact.subject, fact.text, other->text});
    } else if (!fact.data.empty()) {
      const auto [detail, added] = details.try_emplace({key_of(fact.data), key_of(other->data), fact.elements});
      if (added) detail->second = describe_data_change(fact.data, other->data, fact.elements);
      if (!detail->second.empty()) changes.push_back({fact.area, fact.subject, fact.text, fact.text, detail->second});
    }
  }
  for (const Fact& fact : new_facts.facts) {
    if (old_facts.counterpart(fact) == nullptr && old_facts.has_parent_of(fact)) {
      changes.push_back({fact.area, fact.subject, std::nullopt, fact.text});
    }
  }
  std::ranges::stable_sort(changes, {}, &Change::area);

  if (changes.empty()) {
    const std::string size = with_commas(before.bytes.size()) + " bytes";
    const auto offset = std::ranges::mismatch(before.bytes, after.bytes).in1 - before.bytes.begin();
    changes.push_back({ChangeArea::Sizes, "file", size, size,
                       fmt::format("differs at offset {}, in a part that is not compared, such as the memory plan or "
                                   "an unreferenced constant",
                                   offset)});
  }
  return changes;
}

}  // namespace ptekit
