#include "format/csv.h"

#include <csv.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/error.h"
#include "base/spool.h"
#include "base/text.h"

namespace ptekit {
namespace {

std::string_view csv_text(const FileBytes& file) {
  std::string_view text = text_of(file.bytes);
  if (text.substr(0, 64).find('\0') != std::string_view::npos) {
    bad_input("is not UTF-8 text; it may be UTF-16 or a workbook, so save it as 'CSV UTF-8'");
  }
  if (text.starts_with("\uFEFF")) text.remove_prefix(3);
  return text;
}

// That of the last row, which is data: titles above may hold any sign.
char csv_separator(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  char separator = ',';
  bool is_quoted = false;
  for (const char letter : text.substr(text.find_last_of("\r\n") + 1)) {
    is_quoted = is_quoted != (letter == '"');
    if (!is_quoted && (letter == ';' || (letter == '\t' && separator == ','))) separator = letter;
  }
  return separator;
}

// libcsv calls back through C, so rows are only collected there.
struct CsvCollector {
  CsvRow row;
  std::vector<CsvRow> rows;
  int last_end = 0;

  static void add_cell(void* cell, size_t size, void* self) {
    static_cast<CsvCollector*>(self)->row.emplace_back(trim({static_cast<const char*>(cell), size}));
  }

  static void end_row(int end, void* collector) {
    CsvCollector& self = *static_cast<CsvCollector*>(collector);
    const bool is_second_half = std::exchange(self.last_end, end) == '\r' && end == '\n' && self.row.empty();
    if (!is_second_half) self.rows.push_back(std::exchange(self.row, {}));
  }
};

// Tells a decimal mark from one that groups thousands, which only the whole file can.
class DecimalMarks {
 public:
  void note(const std::string& cell, size_t row) {
    const size_t at = cell.find_first_of(".,");
    if (at == std::string::npos) return;
    Mark& mark = cell[at] == '.' ? point_ : comma_;
    if (mark.example.empty()) mark.example = fmt::format("'{}' in row {}", cell, row);
    const size_t first = cell.find_first_of("0123456789");
    const bool may_group = first < at && at - first <= 3 && cell[first] != '0' && cell.size() == at + 4;
    mark.is_decimal = mark.is_decimal || !may_group;
  }

  void check(char separator) const {
    constexpr std::string_view kWayOut = "save the numbers with a decimal point, and no separator of thousands";
    if (!point_.example.empty() && !comma_.example.empty()) {
      bad_input("has both {} and {}; {}", point_.example, comma_.example, kWayOut);
    }
    const Mark& unusual = separator == ';' ? point_ : comma_;
    if (!unusual.example.empty() && !unusual.is_decimal) {
      bad_input("{} may be a fraction or thousands; {}, and commas between them", unusual.example, kWayOut);
    }
  }

 private:
  struct Mark {
    std::string example;
    bool is_decimal = false;
  };

  Mark point_;
  Mark comma_;
};

std::vector<size_t> chosen_columns(const CsvRow& headings, size_t width, const CsvColumns& columns) {
  std::vector<size_t> chosen;
  chosen.reserve(width);
  for (const std::string& name : columns.kept) chosen.push_back(find_csv_column(headings, name));
  const bool has_index = !headings.empty() && headings[0].empty() && width > 1;  // as pandas writes it
  for (size_t i = has_index ? 1 : 0; i < width && columns.kept.empty(); ++i) chosen.push_back(i);
  for (const std::string& name : columns.dropped) std::erase(chosen, find_csv_column(headings, name));
  return chosen;
}

// pandas heads the columns of a plain array 0, 1, 2 and so on, after its index.
bool is_heading_row(const CsvRow& row) {
  const auto numbers =
      std::ranges::count_if(row, [](const std::string& cell) { return parse_csv_number(cell).has_value(); });
  return numbers == 0 || (row[0].empty() && row[1] == "0" && row.back() == std::to_string(row.size() - 2));
}

}  // namespace

void for_each_csv_row(const FileBytes& file, const std::function<void(const CsvRow&, size_t)>& visit) {
  constexpr size_t kChunk = size_t{1} << 16;
  const std::string_view text = csv_text(file);
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL | CSV_APPEND_NULL);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&parser, csv_free);
  csv_set_delim(&parser, csv_separator(text));
  csv_set_space_func(&parser, [](unsigned char letter) { return letter == ' ' ? 1 : 0; });
  CsvCollector collector;
  size_t number = 0;
  for (size_t at = 0; at < text.size(); at += kChunk) {
    const std::string_view chunk = text.substr(at, kChunk);
    if (csv_parse(&parser, chunk.data(), chunk.size(), &CsvCollector::add_cell, &CsvCollector::end_row, &collector) !=
        chunk.size()) {
      bad_input("cannot be read as CSV: {}", csv_strerror(csv_error(&parser)));
    }
    if (at + kChunk >= text.size()) csv_fini(&parser, &CsvCollector::add_cell, &CsvCollector::end_row, &collector);
    release_pages_behind(file, at, kChunk);
    for (CsvRow& row : std::exchange(collector.rows, {})) {
      ++number;
      while (!row.empty() && row.back().empty()) row.pop_back();
      if (!row.empty() && !row[0].starts_with("# ")) visit(row, number);  // unlike "#N/A"
    }
  }
}

std::optional<double> parse_csv_number(std::string cell) {
  if (cell.starts_with('+')) cell.erase(0, 1);
  if (cell.starts_with("\u2212")) cell.replace(0, 3, "-");
  std::ranges::replace(cell, ',', '.');
  double value = 0;
  const auto [stop, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  return error == std::errc() && stop == cell.data() + cell.size() ? std::optional(value) : std::nullopt;
}

size_t find_csv_column(const CsvRow& headings, const std::string& name) {
  const auto found = std::ranges::find(headings, lower_case(trim(name)), lower_case);
  if (found != headings.end()) return found - headings.begin();
  if (const uint64_t number = parse_count(name).value_or(0); number > 0) return number - 1;
  bad_input("has no column '{}'; give its number from 1{}", printable(name),
            headings.empty() ? "" : ", or one of " + printable(join(headings).substr(0, 200)));
}

CsvColumns parse_csv_columns(std::string_view text) {
  CsvColumns columns;
  for (const std::string& name : split(text, ',')) {
    const bool drops = name.starts_with('-');
    (drops ? columns.dropped : columns.kept).push_back(name.substr(drops ? 1 : 0));
  }
  return columns;
}

CsvTable decode_csv(const FileBytes& file, const CsvColumns& columns) {
  CsvTable table;
  CsvRow headings;
  std::vector<size_t> chosen;
  size_t width = 0;
  int64_t rows = 0;
  DecimalMarks marks;
  Spool spool;
  std::vector<double> values;
  for_each_csv_row(file, [&](const CsvRow& row, size_t number) {
    if (rows == 0 && is_heading_row(row)) {
      if (row.size() > headings.size()) headings = row;  // a title is narrower, and a row of units comes later
      return;
    }
    if (rows++ == 0) {
      width = row.size();
      chosen = chosen_columns(headings, width, columns);
    }
    if (row.size() > width && columns.kept.empty()) {
      bad_input("row {} has {} cells, and the first row with numbers {}; make them equal, or start a title with '# '",
                number, row.size(), width);
    }
    values.clear();
    for (const size_t column : chosen) {
      const std::string cell = column < row.size() ? row[column] : "";
      const std::optional<double> value = parse_csv_number(cell);
      if (!value || !std::isfinite(*value)) {
        bad_input("row {}, column {} is {}; mend it, or name the columns to read, as in FILE.csv:x,y,z", number,
                  column + 1,
                  cell.empty() ? "empty" : fmt::format("'{}', which is not a number", printable(cell.substr(0, 40))));
      }
      marks.note(cell, number);
      table.is_whole = table.is_whole && *value == std::trunc(*value) && std::abs(*value) < 0x1p53;
      values.push_back(*value);
    }
    spool.add(bytes_of(values));
  });
  if (chosen.empty()) bad_input("holds no numbers; separate them with commas, semicolons or tabs");
  marks.check(csv_separator(csv_text(file)));
  for (const size_t column : chosen) {
    if (column < headings.size()) table.headings.push_back(headings[column]);
  }
  table.numbers = {contiguous_type(DType::Float64, {rows, std::ssize(chosen)}), spool.finish()};
  return table;
}

}  // namespace ptekit
