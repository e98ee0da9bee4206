#include "format/labels.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/error.h"
#include "base/spool.h"
#include "base/text.h"
#include "format/quantized_values.h"

namespace ptekit {
namespace {

constexpr double kMostClasses = 1e6;

bool is_class_number(double value) { return value >= 0 && value < kMostClasses && value == std::trunc(value); }

bool is_one_hot(const std::vector<double>& row) {
  return std::ranges::count(row, 1) == 1 && std::ranges::count(row, 0) + 1 == std::ssize(row);
}

bool is_text_name(const Path& path) { return is_table_name(path) || lower_case(path.extension().string()) == ".txt"; }

// The ways in which a table may name a sample's file.
std::map<std::string, std::optional<size_t>> sources_by_name(const DataSet& set) {
  std::map<std::string, std::optional<size_t>> sources;
  for (size_t i = 0; i < set.sources().size(); ++i) {
    const Path& path = set.sources()[i].in_folder;
    for (const Path& name : std::set<Path>{path, path.filename(), path.stem(), set.sources()[i].paths[0]}) {
      const auto [place, is_new] = sources.try_emplace(name, i);
      if (!is_new) place->second.reset();
    }
  }
  sources.erase("");
  return sources;
}

}  // namespace

std::vector<std::string> read_class_names(const std::string& text) {
  if (text.empty()) return {};
  std::error_code error;
  const bool is_file = is_text_name(text) || is_regular_file(Path(text), error);
  std::string list = is_file ? read_text(text) : text;
  if (list.starts_with("\uFEFF")) list.erase(0, 3);
  std::vector<std::string> names;
  for (const std::string& name : split(trim(list), is_file ? '\n' : ',')) names.emplace_back(trim(name));
  return names;
}

bool has_class_folders(const DataSet& set) {
  return std::ranges::all_of(set.sources(), [](const auto& source) { return source.in_folder.has_parent_path(); });
}

Labels::Labels(const DataSet& set, const LabelRequest& request) : set_(set), request_(request) {
  const PathAndPart given = split_path_and_part(request.path);
  const int64_t classes = std::max<int64_t>(request.output_size, 2);
  if (!request.classes.empty() && !request.output_is_index && std::ssize(request.classes) != classes) {
    bad_input("--classes has {} names, and the model tells {} classes apart", request.classes.size(), classes);
  }
  if (!request.path.empty() && !is_text_name(given.path)) read_array(request.path);
  concerning(request.path.empty() ? "the class folders" : printable(request.path), [&] {
    if (request.path.empty()) {
      take_names([&](const auto& take) {
        for (const DataSet::Source& source : set.sources()) take(*source.in_folder.begin());
      });
    } else if (is_text_name(given.path)) {
      read_table(given);
    }
    check_count(rows_.type.shape[0]);
    find_task();
  });
}

void Labels::read_array(const std::string& path) {
  const std::vector<TensorFile> files = open_tensor_files({path});
  if (files.size() != 1 || files[0].kind != TensorFile::Kind::Npy) {
    bad_input("{}: labels are one array or one table; give a .npy, FILE.npz:NAME, a .csv or a .txt", printable(path));
  }
  rows_ = concerning(files[0].name, [&] { return open_npy(files[0].content); });
  if (rows_.type.shape.empty()) rows_.type = contiguous_type(rows_.type.dtype, {1});
}

void Labels::read_table(const PathAndPart& given) {
  const FileBytes file = read_file(given.path);
  const std::vector<std::string> chosen = given.part ? split(*given.part, ',') : std::vector<std::string>();
  const std::map<std::string, std::optional<size_t>> sources = sources_by_name(set_);
  CsvRow widest;
  CsvRow last;
  size_t rows = 0;
  size_t without_numbers = 0;  // at the top
  std::map<size_t, CsvRow> row_of_source;
  for_each_csv_row(file, [&](const CsvRow& row, size_t number) {
    if (row.size() > widest.size()) widest = row;
    last = row;
    const auto is_number = [](const std::string& cell) { return parse_csv_number(cell).has_value(); };
    if (rows++ == without_numbers && std::ranges::none_of(row, is_number)) ++without_numbers;
    const auto named = sources.find(row[0]);
    if (row.size() < 2 || named == sources.end()) return;
    if (!named->second || !row_of_source.try_emplace(*named->second, row).second) {
      bad_input("row {}: '{}' does not stand for one file of its own; give its path in the folder, once", number,
                printable(row[0]));
    }
  });
  if (rows == 0) bad_input("holds no labels");
  const size_t column = chosen.empty() ? last.size() - 1 : find_csv_column(widest, chosen[0]);
  const auto cell_of = [&](const CsvRow& row) {
    if (column >= row.size() || row[column].empty())
      bad_input("the row '{}' has no label", printable(join(row).substr(0, 60)));
    return row[column];
  };

  if (!row_of_source.empty()) {
    take_names([&](const auto& take) {
      for (size_t i = 0; i < set_.sources().size(); ++i) {
        if (!row_of_source.contains(i)) bad_input("has no row for {}", printable(set_.sources()[i].paths[0]));
        take(cell_of(row_of_source.at(i)));
      }
    });
  } else if (parse_csv_number(cell_of(last))) {
    const CsvTable table = decode_csv(file, {chosen});
    rows_ = table.numbers;
    if (!table.is_whole || rows_.type.shape[1] != 1) return;
    take_names([&](const auto& take) {
      for (int64_t i = 0; i < table.numbers.type.shape[0]; ++i)
        take(fmt::format("{}", real_values(table.numbers.rows(i, 1))[0]));
    });
  } else {
    // A heading looks like a name, so only the count, or the numbers beside the names, can tell that there is one.
    const bool has_heading = rows == set_.size() + 1 || rows == set_.sources().size() + 1;
    const size_t headings = without_numbers < rows ? without_numbers : has_heading ? 1 : 0;
    take_names([&](const auto& take) {
      size_t seen = 0;
      for_each_csv_row(file, [&](const CsvRow& row, size_t) {
        if (seen++ >= headings) take(cell_of(row));
      });
    });
  }
}

// Names that are all numbers stand for themselves.
void Labels::take_names(const std::function<void(const std::function<void(const std::string&)>&)>& for_each_name) {
  std::set<std::string> words;
  bool has_listed = false;
  bool are_whole = true;
  for_each_name([&](const std::string& name) {
    const std::optional<double> number = parse_csv_number(name);
    if (!number) words.insert(name);
    are_whole = are_whole && (!number || (*number == std::trunc(*number) && std::abs(*number) < 0x1p53));
    has_listed = has_listed || std::ranges::count(request_.classes, name) > 0;
  });
  const bool are_names = !words.empty() || has_listed;
  if (are_names && request_.classes.empty()) {
    for_each_name([&](const std::string& name) { words.insert(name); });
    request_.classes.assign(words.begin(), words.end());
    if (!request_.output_is_index && std::ssize(words) != std::max<int64_t>(request_.output_size, 2)) {
      bad_input("there are {} names ({}), and the model has {} output(s); list all its classes in order with --classes",
                words.size(), printable(join(words).substr(0, 120)), request_.output_size);
    }
  }
  Spool spool;
  for_each_name([&](const std::string& name) {
    const auto listed = std::ranges::find(request_.classes, name);
    if (are_names && listed == request_.classes.end()) bad_input("'{}' is not among --classes", printable(name));
    const double value =
        are_names ? static_cast<double>(listed - request_.classes.begin()) : parse_csv_number(name).value();
    spool.add(element_bytes(are_names || are_whole ? DType::Int64 : DType::Float64, value));
  });
  const auto count = static_cast<int64_t>(spool.size() / sizeof(int64_t));
  rows_ = {contiguous_type(are_names || are_whole ? DType::Int64 : DType::Float64, {count}), spool.finish()};
}

void Labels::check_count(size_t count) {
  is_by_source_ = count != set_.size();
  const bool is_folder = !set_.sources()[0].in_folder.empty();
  if (is_by_source_ && (count != set_.sources().size() || !is_folder)) {
    bad_input("has {} label(s) for {} sample(s); give one for each", count, set_.size());
  }
}

void Labels::find_task() {
  const int64_t rows = rows_.type.shape[0];
  const int64_t width = rows_.type.elements() / rows;
  const int64_t outputs = request_.output_size;
  if (width != 1 && width != outputs) {
    bad_input("has {} values for each sample, and the model's output has {}; give a class for each, or as many values",
              width, outputs);
  }
  double highest = 0;
  bool are_classes = width > 1 || outputs > 1 || request_.output_is_index || !is_float(rows_.type.dtype);
  for (int64_t i = 0; i < rows && are_classes; ++i) {
    const std::vector<double> row = real_values(rows_.rows(i, 1));
    highest = std::max(highest, row[0]);
    if (width > 1) {
      are_classes = is_one_hot(row);
    } else if (outputs == 1 && !request_.output_is_index) {
      are_classes = row[0] == 0 || row[0] == 1;
    } else if (!is_class_number(row[0]) || (outputs > 1 && row[0] >= static_cast<double>(outputs))) {
      bad_input("label {} is {}, but the model's classes are whole numbers from 0{}", i, row[0],
                outputs > 1 ? fmt::format(" to {}", outputs - 1) : "");
    }
  }
  if (!are_classes && !request_.classes.empty())
    bad_input("holds the values of a regression, so --classes cannot apply");
  if (!are_classes) return;
  classes_ = request_.classes;
  const size_t count = std::max({outputs, int64_t{2}, static_cast<int64_t>(highest) + 1});
  while (classes_.size() < count) classes_.push_back(std::to_string(classes_.size()));
}

std::vector<double> Labels::values_of(size_t sample) const {
  return real_values(rows_.rows(static_cast<int64_t>(is_by_source_ ? set_.source_of(sample) : sample), 1));
}

size_t Labels::class_of(size_t sample) const {
  const std::vector<double> row = values_of(sample);
  return row.size() == 1 ? static_cast<size_t>(row[0]) : std::ranges::max_element(row) - row.begin();
}

}  // namespace ptekit
