#include "driver/options/budget.h"

#include <cmath>

#include "base/error.h"
#include "base/text.h"

namespace ptekit {
namespace {

std::optional<uint64_t> parse_limit(std::string_view flag, const std::optional<std::string>& text,
                                    std::optional<uint64_t> (*parse)(std::string_view), std::string_view expected) {
  if (!text) return std::nullopt;
  const std::optional<uint64_t> limit = parse(*text);
  if (!limit) bad_input("{} '{}': expected {}", flag, printable(*text), expected);
  return limit;
}

std::optional<uint64_t> parse_nanoseconds(std::string_view text) {
  const std::optional<double> seconds = parse_duration(text);
  return seconds && *seconds < 1e9 ? std::optional<uint64_t>(std::llround(*seconds * 1e9)) : std::nullopt;
}

}  // namespace

std::optional<int64_t> working_ram_without_link(const Budget& budget) {
  if (!budget.ram) return std::nullopt;
  return static_cast<int64_t>(std::min<uint64_t>(*budget.ram, UINT32_MAX)) - kStackAllowance;
}

Budget BudgetOptions::parse() const {
  constexpr std::string_view kSize = "a size such as 65536, 256K or 2MiB";
  constexpr std::string_view kCount = "a whole count such as 2500000 or 2.5M";
  return {parse_limit("--max-flash", flash, parse_size, kSize), parse_limit("--max-ram", ram, parse_size, kSize),
          parse_limit("--max-cycles", cycles, parse_count, kCount),
          parse_limit("--max-latency", latency, parse_nanoseconds, "a time with its unit, such as 20ms, 500us or 1.5s"),
          parse_limit("--max-instructions", instructions, parse_count, kCount)};
}

}  // namespace ptekit
