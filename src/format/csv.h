// Tables as spreadsheets, pandas and loggers save them, read by libcsv.
//
// Cells are separated by commas, semicolons or tabs. Empty rows and lines that start with "# " are passed over.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "format/npy.h"

namespace ptekit {

using CsvRow = std::vector<std::string>;

// Rows are numbered from 1, as a spreadsheet shows them. Empty cells at the end of a row are left out.
void for_each_csv_row(const FileBytes& file, const std::function<void(const CsvRow&, size_t number)>& visit);

// With a decimal point or a decimal comma.
std::optional<double> parse_csv_number(std::string cell);

// The index of a column that is given by its heading, or by its number from 1.
size_t find_csv_column(const CsvRow& headings, const std::string& name);

// Each is a heading or a number. Without any that are kept, all are, except a first one that has no heading.
struct CsvColumns {
  std::vector<std::string> kept;
  std::vector<std::string> dropped;
};

// From "x,y,z", or from "-time,-label" for all but those.
CsvColumns parse_csv_columns(std::string_view text);

struct CsvTable {
  StoredArray numbers;  // float64 [rows, columns]
  CsvRow headings;      // of those columns; none if the file has none
  bool is_whole = true;
};

// Rows above the first number are titles and headings.
CsvTable decode_csv(const FileBytes& file, const CsvColumns& columns = {});

}  // namespace ptekit
