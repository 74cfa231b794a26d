#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/names.hpp"
#include "core/result.hpp"

namespace orderonce::shop {

enum class KeyFormat : std::uint8_t { text, csv, xlsx };
constexpr auto names_of(KeyFormat /*tag*/) { return names("text", "csv", "xlsx"); }

struct KeyFileOptions {
  // A workbook is also known by its first bytes.
  KeyFormat format = KeyFormat::text;
  std::string charset = "UTF-8";
  // A workbook's sheet, by name or by number from 1.
  std::string sheet;
  // Header names or numbers from 1, separated by commas. Several are joined into one key with "----".
  std::string columns;
  // Where the keys begin. No line from there on is then taken for a title, header or total.
  std::size_t first_line = 0;
};

struct SampleRow {
  std::size_t line;
  std::vector<std::string> cells;
};

// How many rows at the top are looked at.
constexpr std::size_t kSampleRows = 40;

// Where in a file the keys are.
struct KeyTable {
  std::vector<SampleRow> sample;
  char separator = ',';
  std::vector<std::size_t> columns;
  std::size_t first_line = 1;
  std::size_t header_line = 0;  // zero if there is none
  // What stands above the first of the columns, where its repeats are to be left out.
  std::string heading;
  // Whether the file has only one column, so that a row with more shows a key that was cut at its separator.
  bool is_one_column = false;
};

// Finds the separator, and takes the sample.
KeyTable sample_csv(std::string_view text, const KeyFileOptions& options);
// Finds the header and the columns from the table's sample. Where it would have to guess, it names the option that
// settles it, and the table holds what was clear. Its messages quote no cell, which may be a key.
Result<void> find_keys(KeyTable& table, const KeyFileOptions& options);

}  // namespace orderonce::shop
