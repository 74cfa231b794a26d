#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/result.hpp"

namespace orderonce::shop {

struct KeyFileOptions {
  bool is_csv = false;
  std::string charset = "UTF-8";
  // Header names or numbers from 1, separated by commas. Several are joined into one key with "----".
  std::string columns;
  // Where the keys begin. No line from there on is then taken for a title, header or total.
  std::size_t first_line = 0;
};

// Where in a file the keys are.
struct KeyTable {
  char separator = ',';
  std::vector<std::size_t> columns{0};
  std::size_t first_line = 1;
  // What stands above the first of the columns. Empty if there is no header.
  std::string heading;
  // Whether the file has only one column, so that a row with more shows a key that was cut at its separator.
  bool is_one_column = false;
};

struct SampleRow {
  std::size_t line;
  std::vector<std::string> cells;
};

// How many rows at the top are looked at.
constexpr std::size_t kSampleRows = 40;

// Finds the header and the column from a file's first rows. Where it would have to guess, it names the option that
// settles it. Its messages quote no cell, which may be a key.
Result<KeyTable> find_table_in_csv(std::string_view text, const KeyFileOptions& options);
Result<KeyTable> find_table_in_lines(std::span<const SampleRow> rows, const KeyFileOptions& options);

}  // namespace orderonce::shop
