#include "shop/card_keys/key_table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/csv.hpp"
#include "core/names.hpp"
#include "core/text.hpp"

namespace orderonce::shop {
namespace {

using Rows = std::span<const SampleRow>;

// In lower case, without spaces or punctuation.
constexpr auto kKeyNames =
    names("key", "keys", "cardkey", "cardkeys", "cdkey", "cdk", "code", "codes", "license", "licence", "licensekey",
          "licencekey", "productkey", "activationcode", "redeemcode", "giftcode", "卡密", "卡密内容", "卡密信息",
          "密钥", "秘钥", "激活码", "兑换码", "注册码", "授权码", "券码");
// A file may hold these alone as its keys, or as one part of them.
constexpr auto kPartNames = names("card", "cardno", "cardnumber", "serial", "serialnumber", "pin", "password",
                                  "account", "username", "secret", "卡号", "密码", "账号", "帐号", "账户", "序列号");

std::string plain_name(std::string_view cell) {
  std::string name = to_lower(cell);
  if (name.ends_with("：")) name.resize(name.size() - std::string_view("：").size());
  std::erase_if(name, [](char letter) { return std::string_view(" _-.:*#").contains(letter); });
  return name;
}

bool has_digit(std::string_view text) { return text.find_first_of("0123456789") != std::string_view::npos; }
bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

std::size_t filled_cells(const SampleRow& row) {
  return row.cells.size() - static_cast<std::size_t>(std::ranges::count_if(row.cells, &std::string::empty));
}

std::string_view cell_at(const SampleRow& row, std::size_t column) {
  return column < row.cells.size() ? row.cells[column] : std::string_view();
}

// Whether the first of these cells is words, where those below it are keys. It may then be a title or a header.
bool starts_with_words(Rows rows, std::size_t column, bool is_csv) {
  if (rows.size() < 2) return false;
  const std::string_view first = cell_at(rows.front(), column);
  const auto none_below = [&](auto test) {
    return std::ranges::none_of(rows.subspan(1), [&](const SampleRow& row) { return test(cell_at(row, column)); });
  };
  const auto is_wordy = [](std::string_view cell) {
    return !is_ascii(cell) || cell.contains(' ') || cell.ends_with(':');
  };
  const auto is_lower_word = [](std::string_view cell) {
    return !has_digit(cell) && cell.size() > 1 && cell.substr(1) == to_lower(cell.substr(1));
  };
  // A text file is a key a line, so there the line must also speak of keys.
  const auto is_named = [name = plain_name(first)](std::string_view word) { return name.contains(word); };
  if (!is_csv && std::ranges::none_of(kKeyNames, is_named)) return false;
  return (is_wordy(first) && none_below(is_wordy)) ||
         (is_lower_word(first) && none_below([](std::string_view cell) { return !has_digit(cell); }));
}

std::unexpected<Error> unclear_top(std::size_t line) {
  return fail(Code::invalid_request,
              fmt::format("line {0} may be a title or header rather than a key; say where the keys begin, with "
                          "first_line={1} if it is, or first_line={0} if it is a key",
                          line, line + 1));
}

// The columns of a header row that hold keys: those that were asked for by name, or those with a usual name.
std::vector<std::size_t> columns_named_in(const SampleRow& row, std::span<const std::string_view> asked) {
  std::vector<std::size_t> columns;
  for (const std::string_view name : asked) {
    const auto found = std::ranges::find(row.cells, plain_name(name), plain_name);
    if (found == row.cells.end()) return {};
    columns.push_back(static_cast<std::size_t>(found - row.cells.begin()));
  }
  for (std::size_t i = 0; asked.empty() && i < row.cells.size(); ++i) {
    if (names_keys(row.cells[i])) columns.push_back(i);
  }
  return columns;
}

// The last header above the keys, since a title may be such a word too.
const SampleRow* find_header(Rows rows, std::span<const std::string_view> asked) {
  const auto is_header = [&](const SampleRow& row) { return !columns_named_in(row, asked).empty(); };
  auto header = std::ranges::find_if(rows, is_header);
  if (header == rows.end()) return nullptr;
  const auto is_fuller = [&](const SampleRow& row) {
    return is_header(row) && filled_cells(row) > filled_cells(*header);
  };
  const auto fuller = std::find_if(header, rows.end(), is_fuller);
  return fuller != rows.end() ? &*fuller : &*header;
}

// Rows above a one-column header are titles, unless they look like the keys below it: two lists pasted together.
bool has_keys_above(Rows rows, const SampleRow& header) {
  const auto above = rows.first(static_cast<std::size_t>(&header - rows.data()));
  const auto below = rows.subspan(above.size() + 1);
  return !below.empty() && std::ranges::any_of(above, [&](const SampleRow& row) {
    const std::string& cell = row.cells.front();
    const std::string& key = below.front().cells.front();
    return filled_cells(row) == filled_cells(below.front()) && has_digit(cell) &&
           (cell.size() == key.size() || (is_ascii(cell) && !cell.contains(' ')));
  });
}

Result<std::vector<std::size_t>> numbered_columns(std::span<const std::string_view> asked) {
  std::vector<std::size_t> columns;
  for (const std::string_view text : asked) {
    const auto number = parse_integer(trim(text));
    if (!number || *number < 1) {
      return fail(Code::invalid_request, "column must be numbers from 1, or names that a header in the file has");
    }
    columns.push_back(static_cast<std::size_t>(*number - 1));
  }
  return columns;
}

Result<std::vector<std::size_t>> only_column(Rows rows) {
  const auto first_filled = [](const SampleRow& row) {
    return static_cast<std::size_t>(std::ranges::find_if_not(row.cells, &std::string::empty) - row.cells.begin());
  };
  for (const SampleRow& row : rows) {
    if (filled_cells(row) == 1 && first_filled(row) == first_filled(rows.front())) continue;
    return fail(Code::invalid_request,
                fmt::format("line {} has several columns, and no header such as key or 卡密 says which holds the keys; "
                            "name it with column, as in column=2, or send the file as text to keep whole lines",
                            row.line));
  }
  return std::vector{rows.empty() ? 0 : first_filled(rows.front())};
}

Result<KeyTable> find_table(Rows rows, const KeyFileOptions& options) {
  const std::vector<std::string_view> asked = split(options.columns, ',');
  const auto numbered = numbered_columns(asked);
  const bool is_by_number = numbered && !asked.empty();
  const auto is_above = [&](const SampleRow& row) { return options.first_line == 0 || row.line < options.first_line; };
  const Rows top(rows.begin(), std::ranges::find_if_not(rows, is_above));
  const SampleRow* header = find_header(top, is_by_number ? std::span<const std::string_view>() : asked);
  if (header == nullptr && !numbered) return fail(numbered);

  KeyTable table{.first_line = options.first_line};
  if (options.first_line == 0) table.first_line = header != nullptr ? header->line + 1 : 1;
  const Rows body(std::ranges::find_if(rows, [&](const SampleRow& row) { return row.line >= table.first_line; }),
                  rows.end());
  const auto columns = is_by_number        ? numbered
                       : header != nullptr ? columns_named_in(*header, asked)
                                           : only_column(body);
  if (!columns) return fail(columns);
  table.columns = *columns;
  table.is_one_column = !is_by_number && (header == nullptr || filled_cells(*header) == 1);

  if (header != nullptr && asked.empty() && table.columns.size() > 1) {
    return fail(Code::invalid_request,
                fmt::format("the header in line {0} has several columns that may hold keys; choose with column={1}, or "
                            "join them into one key with column={1},{2}",
                            header->line, table.columns[0] + 1, table.columns[1] + 1));
  }
  if (options.first_line != 0) return table;
  if (header != nullptr && has_keys_above(rows, *header)) {
    return fail(Code::invalid_request,
                fmt::format("line {} is a header, but the lines above it look like keys; delete it, "
                            "or skip them with first_line={}",
                            header->line, header->line + 1));
  }
  if (header == nullptr && starts_with_words(body, table.columns.front(), options.is_csv))
    return unclear_top(body.front().line);
  return table;
}

}  // namespace

bool names_keys(std::string_view cell) {
  constexpr std::size_t kLongestName = 32;
  if (cell.size() > kLongestName) return false;
  const std::string name = plain_name(cell);
  return std::ranges::find(kKeyNames, name) != kKeyNames.end() ||
         std::ranges::find(kPartNames, name) != kPartNames.end();
}

Result<KeyTable> find_table_in_lines(Rows rows, const KeyFileOptions& options) {
  if (!options.columns.empty()) return fail(Code::invalid_request, "column is for CSV; a text file has a key a line");
  return find_table(rows, options);
}

Result<KeyTable> find_table_in_csv(std::string_view text, const KeyFileOptions& options) {
  // The separator is the one under which a header shows, or else the one that splits the most rows.
  struct Reading {
    char separator = ',';
    std::vector<SampleRow> rows;
    std::tuple<bool, std::size_t, std::ptrdiff_t> merit;
  };
  const std::vector<std::string_view> asked = split(options.columns, ',');
  std::optional<Reading> best;
  for (const char separator : {',', ';', '\t', '|'}) {
    Reading reading{.separator = separator};
    // A broken quote is reported when the keys are read.
    const auto read = csv::read(text, separator, [&](const csv::Row& row) {
      reading.rows.push_back({row.line, {row.cells.begin(), row.cells.end()}});
      return reading.rows.size() < kSampleRows;
    });
    const SampleRow* header = find_header(reading.rows, asked);
    if (header == nullptr) header = find_header(reading.rows, {});
    const auto is_split = [&](const SampleRow& row) { return separator == '|' ? false : filled_cells(row) > 1; };
    // Under a one-column header, a semicolon or tab is part of a key.
    reading.merit = {header != nullptr, header != nullptr ? header->cells.size() : 0,
                     header != nullptr ? 0 : std::ranges::count_if(reading.rows, is_split)};
    if (!best || (read && reading.merit > best->merit)) best = std::move(reading);
  }
  auto table = find_table(best->rows, options);
  if (table) table->separator = best->separator;
  return table;
}

}  // namespace orderonce::shop
