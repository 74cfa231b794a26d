#include "shop/card_keys/key_table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/csv.hpp"
#include "core/text.hpp"
#include "shop/card_keys/key_words.hpp"

namespace orderonce::shop {
namespace {

using namespace key_words;  // NOLINT(google-build-using-namespace): this file is their grammar
using Rows = std::span<const SampleRow>;
using Names = std::span<const std::string_view>;
using Columns = std::vector<std::size_t>;
using Cells = std::vector<std::string_view>;

template <class... Values>
std::unexpected<Error> unclear(fmt::format_string<Values...> question, Values&&... values) {
  return fail(Code::invalid_request, fmt::format(question, std::forward<Values>(values)...));
}

std::size_t filled_cells(const SampleRow& row) {
  return row.cells.size() - static_cast<std::size_t>(std::ranges::count_if(row.cells, &std::string::empty));
}

std::size_t first_filled(const SampleRow& row) {
  return static_cast<std::size_t>(std::ranges::find_if_not(row.cells, &std::string::empty) - row.cells.begin());
}

std::string_view cell_at(const SampleRow& row, std::size_t column) {
  return column < row.cells.size() ? row.cells[column] : std::string_view();
}

Cells column_of(Rows rows, std::size_t column) {
  Cells cells;
  for (const SampleRow& row : rows) cells.push_back(cell_at(row, column));
  return cells;
}

Rows above_line(Rows rows, std::size_t line) {
  return {rows.begin(), std::ranges::lower_bound(rows, line, {}, &SampleRow::line)};
}

Rows from_line(Rows rows, std::size_t line) { return rows.subspan(above_line(rows, line).size()); }

// The columns of a header row that hold keys: those that were asked for by name, or those with a usual name.
Columns columns_named_in(const SampleRow& row, Names asked) {
  Columns columns;
  for (const std::string_view name : asked) {
    const auto found = std::ranges::find(row.cells, plain_name(trim(name)), plain_name);
    if (found == row.cells.end()) return {};
    columns.push_back(static_cast<std::size_t>(found - row.cells.begin()));
  }
  for (std::size_t i = 0; asked.empty() && i < row.cells.size(); ++i) {
    if (names_key_or_part(row.cells[i])) columns.push_back(i);
  }
  return columns;
}

// The widest row that names a column of keys, since a title may be such a word too.
const SampleRow* find_names(Rows rows, Names asked) {
  const SampleRow* widest = nullptr;
  for (const SampleRow& row : rows) {
    const bool is_wider = widest == nullptr || filled_cells(row) > filled_cells(*widest);
    if (is_wider && !columns_named_in(row, asked).empty()) widest = &row;
  }
  return widest;
}

// In a list, an English word such as "code" or "secret" may be one of the keys.
bool is_one_of_the_keys(Rows rows, const SampleRow& named, bool is_sheet) {
  const std::size_t column = first_filled(named);
  if (filled_cells(named) > 1 || !is_ascii(named.cells[column])) return false;
  const Cells above = column_of(above_line(rows, named.line), column);
  const Cells below = column_of(from_line(rows, named.line + 1), column);
  if ((is_sheet || above.empty()) && names_key(named.cells[column])) return false;
  const auto may_be_title = [](std::string_view cell) { return is_prose(cell) || !has_digit(cell); };
  return !std::ranges::all_of(above, may_be_title) || std::ranges::none_of(below, has_digit);
}

// Whether all that stands above a header is titles, which can be left out with no key lost.
bool has_only_titles_above(Rows rows, const SampleRow& header, std::size_t column) {
  const auto is_wordy_key = [&](std::string_view cell) { return is_wordy(cell) && cell != cell_at(header, column); };
  const bool are_keys_wordy = std::ranges::any_of(column_of(from_line(rows, header.line + 1), column), is_wordy_key);
  return std::ranges::all_of(above_line(rows, header.line), [&](const SampleRow& row) {
    const std::string& first = row.cells[first_filled(row)];
    if (filled_cells(header) == 1) return is_prose(first) && !are_keys_wordy;
    if (filled_cells(row) == 1) return is_prose(first) || !has_digit(first);
    return filled_cells(row) < filled_cells(header) || !has_digit(cell_at(row, column));
  });
}

// A sheet usually has a header. A text file is a key a line, so it takes this many keys to doubt its first word.
constexpr std::size_t kKeysThatSetAPattern = 5;

bool breaks_common_length(std::string_view first, Names keys) {
  const auto is_of_that_length = [&](std::string_view key) { return key.size() == keys.front().size(); };
  return keys.size() > 1 && !is_of_that_length(first) && std::ranges::all_of(keys, is_of_that_length);
}

// Whether a first cell such as VOUCHER or Netflix stands out from the keys below it.
bool is_word_above_keys(std::string_view word, Names keys, bool is_sheet) {
  if (std::ranges::any_of(keys, is_wordy) || !std::ranges::all_of(keys, has_digit)) return false;
  const bool is_spelt_as_word = word.size() > 1 && word.substr(1) == to_lower(word.substr(1));
  if (is_sheet) return is_spelt_as_word || breaks_common_length(word, keys);
  return is_spelt_as_word && word != to_lower(word) && keys.size() >= kKeysThatSetAPattern &&
         std::ranges::all_of(keys, [&](std::string_view key) { return key.size() > word.size(); });
}

// Whether words with no code among them stand out from the keys below, whatever the lengths of those.
bool is_prose_above_keys(std::string_view first, Names keys, bool is_sheet) {
  if (!is_sheet && !has_word(first) && !breaks_common_length(first, keys)) return false;
  if (keys.size() >= kKeysThatSetAPattern) return std::ranges::none_of(keys, is_prose);
  if (std::ranges::any_of(keys, is_wordy)) return false;
  return is_sheet || (keys.size() > 1 && (speaks_of_keys(first) || !is_ascii(first)));
}

// How many cells at the top of a column with no known header may be titles.
std::size_t count_possible_titles(const Cells& cells, bool is_sheet) {
  const bool is_one_word = !cells.empty() && !is_wordy(cells.front()) && !has_digit(cells.front());
  const Names keys(is_one_word ? cells.begin() + 1 : std::ranges::find_if_not(cells, is_prose), cells.end());
  const std::size_t titles = cells.size() - keys.size();
  if (titles == 0 || keys.empty()) return 0;
  return (is_one_word ? is_word_above_keys : is_prose_above_keys)(cells.front(), keys, is_sheet) ? titles : 0;
}

// Empty unless all of them are numbers.
Columns numbered_columns(Names asked) {
  Columns columns;
  for (const std::string_view text : asked) {
    const std::int64_t number = parse_integer(trim(text)).value_or(0);
    if (number < 1) return {};
    columns.push_back(static_cast<std::size_t>(number - 1));
  }
  return columns;
}

Result<Columns> only_column(Rows rows) {
  for (const SampleRow& row : rows) {
    if (filled_cells(row) == 1 && first_filled(row) == first_filled(rows.front())) continue;
    return unclear(
        "line {} has several columns, and no header such as key or 卡密 says which holds the keys; "
        "name it with column, as in column=2, or send a CSV file as text to keep whole lines",
        row.line);
  }
  return Columns{rows.empty() ? 0 : first_filled(rows.front())};
}

Result<Columns> columns_under(const SampleRow& header, Names asked) {
  Columns columns = columns_named_in(header, asked);
  if (!asked.empty() || filled_cells(header) == 1) return columns;
  if (columns.size() > 1) {
    return unclear(
        "the header in line {0} has several columns that may hold keys; choose with column={1}, or "
        "join them into one key with column={1},{2}",
        header.line, columns[0] + 1, columns[1] + 1);
  }
  if (names_key(header.cells[columns[0]])) return columns;
  return unclear(
      "the header in line {0} names what may be only a part of each key; confirm it with column={1}, or "
      "list all the parts, as in column={1},{2}",
      header.line, columns[0] + 1, columns[0] + 1 == header.cells.size() ? columns[0] : columns[0] + 2);
}

Result<void> check_top(Rows rows, const SampleRow* header, std::size_t column, bool is_sheet) {
  if (header != nullptr) {
    if (has_only_titles_above(rows, *header, column)) return {};
    return unclear(
        "line {} is a header, but the lines above it may be keys; delete it, or skip them with first_line={}",
        header->line, header->line + 1);
  }
  const std::size_t titles = count_possible_titles(column_of(rows, column), is_sheet);
  if (titles == 0) return {};
  return unclear(
      "line {0} may be a title or header rather than a key; say where the keys begin, with "
      "first_line={1} if it is, or first_line={0} if it is a key",
      rows.front().line, rows[titles].line);
}

Result<void> find_in_rows(KeyTable& table, const KeyFileOptions& options) {
  const Rows rows = table.sample;
  const bool is_sheet = options.format != KeyFormat::text;
  Cells asked = split(options.columns, ',');
  const Columns numbered = numbered_columns(asked);
  if (!numbered.empty()) asked.clear();
  const bool is_top_given = options.first_line != 0;
  const SampleRow* header = find_names(is_top_given ? above_line(rows, options.first_line) : rows, asked);
  if (header == nullptr && !asked.empty()) {
    return unclear("column must be numbers from 1, or names that a header in the file has");
  }
  if (header != nullptr && asked.empty() && is_one_of_the_keys(rows, *header, is_sheet)) header = nullptr;

  table.header_line = header != nullptr ? header->line : 0;
  table.first_line = is_top_given ? options.first_line : table.header_line + 1;
  Result<Columns> columns = numbered;
  if (numbered.empty()) {
    columns = header != nullptr ? columns_under(*header, asked) : only_column(from_line(rows, table.first_line));
    table.is_one_column = header == nullptr || filled_cells(*header) == 1;
  }
  if (!columns) return fail(columns);
  table.columns = *columns;
  if (is_top_given) return {};
  if (header != nullptr) table.heading = cell_at(*header, table.columns.front());
  return check_top(rows, header, table.columns.front(), is_sheet);
}

// The parts of a line such as 账号----密码 or key,price. Empty if it has a digit, and so is no header.
Cells words_between(std::string_view line, char separator) {
  Cells words = has_digit(line) ? Cells() : split(line, separator);
  std::ranges::transform(words, words.begin(), trim);
  std::erase(words, "");
  return words;
}

Result<void> find_in_lines(KeyTable& table, const KeyFileOptions& options) {
  const Rows rows = table.sample;
  if (!options.columns.empty()) return unclear("column is for CSV and workbooks; a text file has a key a line");
  table.columns = {0};
  if (options.first_line != 0 || rows.size() < 2) return find_in_rows(table, options);
  const std::string& first = rows[0].cells.front();
  const std::string& second = rows[1].cells.front();
  for (const std::string_view separator : {"----", ",", ";", "\t", "|"}) {
    if (!first.contains(separator) || !second.contains(separator)) continue;
    const Cells words = words_between(first, separator.front());
    if (words.size() < 2) continue;
    if (std::ranges::all_of(words, names_key_or_part)) {
      table.header_line = rows[0].line;
      table.first_line = rows[1].line;
      table.heading = first;
      return {};
    }
    const auto is_sure_name = [](auto word) { return names_key(word) || (!is_ascii(word) && names_key_or_part(word)); };
    if (std::ranges::any_of(words, is_sure_name) && has_digit(second)) {
      return unclear(
          "line {0} looks like the header of a table; send the file as CSV to take one column, or keep whole lines "
          "with first_line={1}, or with first_line={0} if it is a key",
          rows[0].line, rows[1].line);
    }
  }
  return find_in_rows(table, options);
}

}  // namespace

Result<void> find_keys(KeyTable& table, const KeyFileOptions& options) {
  return options.format == KeyFormat::text ? find_in_lines(table, options) : find_in_rows(table, options);
}

KeyTable sample_csv(std::string_view text, const KeyFileOptions& options) {
  // The separator is the one that shows the widest header, or else one that splits most of the rows.
  struct Reading {
    char separator = ',';
    std::vector<SampleRow> rows;
    std::pair<std::size_t, bool> merit;
  };
  const Cells asked = split(options.columns, ',');
  std::optional<Reading> best;
  for (const char separator : {',', ';', '\t', '|'}) {
    Reading reading{.separator = separator};
    // A broken quote is reported when the keys are read.
    const auto read = csv::read(text, separator, [&](const csv::Row& row) {
      reading.rows.push_back({row.line, {row.cells.begin(), row.cells.end()}});
      return reading.rows.size() < kSampleRows;
    });
    const SampleRow* header = find_names(reading.rows, asked);
    if (header == nullptr) header = find_names(reading.rows, {});
    // Under a one-column header a semicolon or tab is part of a key, and so is a bar unless a column was asked for.
    const bool may_split = header == nullptr && (separator != '|' || !asked.empty());
    const auto split_rows = std::ranges::count_if(reading.rows, [](const auto& row) { return row.cells.size() > 1; });
    reading.merit = {header != nullptr ? header->cells.size() : 0,
                     may_split && split_rows * 2 > std::ssize(reading.rows)};
    if (!best || (read && reading.merit > best->merit)) best = std::move(reading);
  }
  return {.sample = std::move(best->rows), .separator = best->separator};
}

}  // namespace orderonce::shop
