#include "shop/card_keys/key_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/csv.hpp"
#include "core/text.hpp"
#include "shop/card_keys/key_words.hpp"
#include "shop/card_keys/xlsx/workbook.hpp"

namespace orderonce::shop {
namespace {

constexpr std::string_view kJoiner = "----";
constexpr std::size_t kKeysInView = 10;

std::unexpected<Error> bad_line(std::size_t line, std::string_view why) {
  return fail(Code::invalid_request, fmt::format("line {} {}", line, why));
}

// 6.9E+17, 6,90123E+17 or 1E+15.
bool is_rounded_number(std::string_view key) {
  const auto mark = key.find_first_of("Ee");
  if (mark == std::string_view::npos || mark == 0 || !key.substr(mark + 1).starts_with('+')) return false;
  return key.substr(0, mark).find_first_not_of("0123456789.,") == std::string_view::npos &&
         parse_integer(key.substr(mark + 2)).has_value();
}

Result<void> check_key(std::size_t line, std::string_view key) {
  if (key.size() > kMaxCardKeySize)
    return bad_line(line, fmt::format("has a key of more than {} bytes", kMaxCardKeySize));
  if (is_rounded_number(key)) {
    return bad_line(line,
                    "has a number that a spreadsheet rounded to scientific notation, so its digits are lost; "
                    "format the column as text and paste the keys again");
  }
  if (key == "```") return bad_line(line, "is a Markdown fence; delete it, and the one at the other end");
  if (key.contains('\0')) {
    return bad_line(line, "has a zero byte; if the file is UTF-16 without a signature, name it with charset=UTF-16LE");
  }
  if (key.contains("\uFFFD"))
    return bad_line(line, "has a character that an earlier conversion lost; use the original file");
  for (std::string_view rest = key; !rest.empty();) {
    if (!is_printable(take_until(rest, '\t')))
      return bad_line(line, "has a line break or control character inside a key");
  }
  return {};
}

// Calls `take` for each line that is not blank, until it returns false. Lines end in LF, CRLF or CR.
void each_line(std::string_view text, const std::function<bool(std::size_t, std::string_view)>& take) {
  for (std::size_t line = 1; !text.empty(); ++line) {
    const auto end = std::ranges::find_if(text, [](char byte) { return byte == '\r' || byte == '\n'; });
    const std::string_view content(text.begin(), end);
    text.remove_prefix(content.size());
    text.remove_prefix(std::min<std::size_t>(text.size(), text.starts_with("\r\n") ? 2 : 1));
    if (const auto trimmed = trim_unicode(content); !trimmed.empty() && !take(line, trimmed)) return;
  }
}

// Spreadsheet exports write ="000123" to keep a cell as text.
std::string_view without_text_formula(std::string_view cell) {
  const bool is_formula = cell.size() > 3 && cell.starts_with("=\"") && cell.ends_with('"');
  return is_formula ? trim_unicode(cell.substr(2, cell.size() - 3)) : cell;
}

// A spreadsheet drops the zeros before a number. That shows when it is shorter than other digits in its column.
class LostZeros {
 public:
  void add(std::size_t line, const xlsx::Cell& cell) {
    if (cell.text.find_first_not_of("0123456789") != std::string::npos) return;
    longest_ = std::max(longest_, cell.text.size());
    if (cell.is_bare_number) shortest_ = std::min(shortest_, {cell.text.size(), line});
  }

  Result<void> check() const {
    if (shortest_.first >= longest_) return {};
    return bad_line(shortest_.second,
                    "has a number with fewer digits than other keys, so a spreadsheet may have dropped its leading "
                    "zeros; format the column as text and paste the keys again");
  }

 private:
  std::size_t longest_ = 0;
  std::pair<std::size_t, std::size_t> shortest_{std::string::npos, 0};  // its size and line
};

std::vector<std::string> texts_of(const xlsx::Row& row) {
  std::vector<std::string> texts(row.cells.size());
  std::ranges::transform(row.cells, texts.begin(), &xlsx::Cell::text);
  return texts;
}

class KeyReader {
 public:
  KeyReader(const KeyFileOptions& options, KeyFileView& view, const TakeKey& take)
      : options_(options), view_(view), take_(take) {}

  Result<void> read_lines(std::string_view text) {
    each_line(text, [&](std::size_t line, std::string_view content) {
      table_.sample.push_back({line, {std::string(content.substr(0, kMaxCardKeySize))}});
      return table_.sample.size() < kSampleRows;
    });
    if (auto found = find_keys(table_, options_); !found) return found;
    each_line(text, [&](std::size_t line, std::string_view key) { return is_no_key(line, key) || accept(line, key); });
    return finish({});
  }

  Result<void> read_csv(std::string_view text) {
    table_ = sample_csv(text, options_);
    if (auto found = find_keys(table_, options_); !found) return found;
    return finish(csv::read(text, table_.separator, [&](const csv::Row& row) { return on_row(row); }));
  }

  Result<void> read_workbook(std::string_view bytes) {
    const auto workbook = xlsx::Workbook::open(bytes);
    if (!workbook) return fail(workbook);
    for (const auto& sheet : workbook->sheets()) {
      if (!sheet.is_hidden) view_.sheets.push_back(sheet.name);
    }
    const auto sheet = workbook->choose(options_.sheet);
    if (!sheet) return fail(sheet);
    view_.sheet = (*sheet)->name;

    Result<void> read = workbook->read(**sheet, [&](const xlsx::Row& row) {
      table_.sample.push_back({row.line, texts_of(row)});
      return table_.sample.size() < kSampleRows;
    });
    if (!read) return read;
    read = find_keys(table_, options_);
    if (options_.sheet.empty() && table_.header_line == 0 && workbook->has_cells_beside(**sheet)) {
      return fail(Code::invalid_request,
                  "the first sheet has no header such as key or 卡密, and may be a cover for the others; say which "
                  "holds the keys, as in sheet=1 or sheet=2");
    }
    if (!read) return read;
    lost_zeros_.resize(table_.columns.size());
    read = finish(workbook->read(**sheet, [&](const xlsx::Row& row) { return on_sheet_row(row); }));
    for (const LostZeros& column : lost_zeros_) {
      if (read) read = column.check();
    }
    return read;
  }

 private:
  Result<void> finish(const Result<void>& read) const {
    if (!outcome_) return outcome_;
    if (!read || keys_ > 0) return read;
    return fail(Code::invalid_request, view_.sheets.size() > 1
                                           ? "the sheet holds no keys; choose another, as in sheet=2"
                                           : "the file holds no keys");
  }

  // Exports that were pasted together repeat their header.
  bool is_no_key(std::size_t line, std::string_view cell) const {
    return line < table_.first_line || (!table_.heading.empty() && equals_ignoring_case(cell, table_.heading));
  }

  bool on_sheet_row(const xlsx::Row& row) {
    const std::vector<std::string> texts = texts_of(row);
    const std::size_t first = table_.columns.front();
    if (is_no_key(row.line, first < texts.size() ? texts[first] : "")) return true;
    // Keys are often hidden because they have been used, but a filter may as well have been left on.
    if (row.is_hidden) return refuse(bad_line(row.line, "is hidden or filtered out; show it, or delete it"));
    for (std::size_t i = 0; i < table_.columns.size() && table_.columns[i] < row.cells.size(); ++i) {
      const xlsx::Cell& cell = row.cells[table_.columns[i]];
      if (!cell.doubt.empty()) return refuse(bad_line(row.line, cell.doubt));
      lost_zeros_[i].add(row.line, cell);
    }
    return on_row({row.line, texts});
  }

  bool on_row(const csv::Row& row) {
    const auto cell_in = [&](std::size_t column) {
      return column < row.cells.size() ? without_text_formula(row.cells[column]) : std::string_view();
    };
    if (is_no_key(row.line, cell_in(table_.columns.front()))) return true;
    if (table_.is_one_column && std::ssize(row.cells) - std::ranges::count_if(row.cells, &std::string::empty) > 1) {
      return refuse(bad_line(
          row.line,
          options_.format == KeyFormat::xlsx
              ? "has more cells than the sheet has columns; clear the others, or name the keys' column, as in column=1"
              : "has more cells than the file has columns; put a key that holds the separator "
                "in quotes, or send the file as text to keep whole lines"));
    }
    if (!table_.heading.empty() && key_words::names_total(cell_in(table_.columns.front()))) {
      return refuse(bad_line(
          row.line,
          fmt::format("looks like a total; delete it, or give first_line={} if it is a key", table_.first_line)));
    }
    std::string key;
    for (const std::size_t column : table_.columns) {
      const std::string_view part = cell_in(column);
      if (part.empty())
        return refuse(
            bad_line(row.line, fmt::format("has no key in column {}; delete the line or fill it in", column + 1)));
      if (auto checked = check_key(row.line, part); !checked) return refuse(fail(checked));
      key.append(key.empty() ? "" : kJoiner).append(part);
      if (key.size() > kMaxCardKeySize) break;
    }
    return accept(row.line, key);
  }

  bool accept(std::size_t line, std::string_view key) {
    if (auto checked = check_key(line, key); !checked) return refuse(fail(checked));
    size_ += key.size();
    if (++keys_ > kMaxKeysInFile || size_ > kMaxSizeOfKeys) {
      return refuse(fail(Code::too_large, fmt::format("a file may have {} keys, of {} MiB in all", kMaxKeysInFile,
                                                      kMaxSizeOfKeys >> 20)));
    }
    if (keys_ == 1) view_.first_key_line = line;
    if (keys_ <= kKeysInView) view_.first_keys.emplace_back(key);
    take_(line, key);
    return true;
  }

  bool refuse(std::unexpected<Error> error) {
    outcome_ = std::move(error);
    return false;
  }

  const KeyFileOptions& options_;
  KeyFileView& view_;
  const TakeKey& take_;
  KeyTable& table_ = view_.table;
  std::vector<LostZeros> lost_zeros_;
  Result<void> outcome_;
  std::size_t keys_ = 0;
  std::size_t size_ = 0;
};

}  // namespace

Result<void> read_key_file(std::string_view bytes, KeyFileOptions options, KeyFileView& view, const TakeKey& take) {
  if (xlsx::is_packed(bytes)) options.format = KeyFormat::xlsx;
  view = {.format = options.format};
  KeyReader reader(options, view, take);
  if (options.format == KeyFormat::xlsx) return reader.read_workbook(bytes);
  view.charset = charset_of(bytes, options.charset);
  if (!options.sheet.empty()) return fail(Code::invalid_request, "sheet is for a workbook, which this file is not");
  const auto text = decode_text(bytes, options.charset);
  if (!text) return fail(text);
  return options.format == KeyFormat::csv ? reader.read_csv(*text) : reader.read_lines(*text);
}

}  // namespace orderonce::shop
