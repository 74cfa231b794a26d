#include "shop/card_keys/key_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/csv.hpp"
#include "core/text.hpp"
#include "shop/card_keys/key_words.hpp"

namespace orderonce::shop {
namespace {

using TakeKey = std::function<void(std::size_t, std::string_view)>;

constexpr std::string_view kJoiner = "----";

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
  return is_formula ? cell.substr(2, cell.size() - 3) : cell;
}

class KeyReader {
 public:
  KeyReader(const KeyFileOptions& options, const TakeKey& take) : options_(options), take_(take) {}

  Result<std::size_t> read(std::string_view text) {
    const auto table =
        options_.is_csv ? find_table_in_csv(text, options_) : find_table_in_lines(sample_of(text), options_);
    if (!table) return fail(table);
    table_ = *table;
    if (options_.is_csv) {
      if (auto read = csv::read(text, table_.separator, [&](const csv::Row& row) { return on_row(row); }); !read)
        return fail(read);
    } else {
      each_line(text,
                [&](std::size_t line, std::string_view key) { return is_no_key(line, key) || accept(line, key); });
    }
    if (!outcome_) return fail(outcome_);
    if (keys_ == 0) return fail(Code::invalid_request, "the file holds no keys");
    return first_key_line_;
  }

 private:
  static std::vector<SampleRow> sample_of(std::string_view text) {
    std::vector<SampleRow> rows;
    each_line(text, [&](std::size_t line, std::string_view content) {
      rows.push_back({line, {std::string(content.substr(0, kMaxCardKeySize))}});
      return rows.size() < kSampleRows;
    });
    return rows;
  }

  // Exports that were pasted together repeat their header.
  bool is_no_key(std::size_t line, std::string_view cell) const {
    return line < table_.first_line || (!table_.heading.empty() && equals_ignoring_case(cell, table_.heading));
  }

  bool on_row(const csv::Row& row) {
    const auto cell_in = [&](std::size_t column) {
      return column < row.cells.size() ? without_text_formula(row.cells[column]) : std::string_view();
    };
    if (is_no_key(row.line, cell_in(table_.columns.front()))) return true;
    if (table_.is_one_column && std::ssize(row.cells) - std::ranges::count_if(row.cells, &std::string::empty) > 1) {
      return refuse(bad_line(row.line,
                             "has more cells than the file has columns; put a key that holds the separator "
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
    }
    return accept(row.line, key);
  }

  bool accept(std::size_t line, std::string_view key) {
    if (auto checked = check_key(line, key); !checked) return refuse(fail(checked));
    if (++keys_ > kMaxKeysInFile)
      return refuse(fail(Code::too_large, fmt::format("a file may have {} keys", kMaxKeysInFile)));
    if (keys_ == 1) first_key_line_ = line;
    take_(line, key);
    return true;
  }

  bool refuse(std::unexpected<Error> error) {
    outcome_ = std::move(error);
    return false;
  }

  const KeyFileOptions& options_;
  const TakeKey& take_;
  KeyTable table_;
  Result<void> outcome_;
  std::size_t keys_ = 0;
  std::size_t first_key_line_ = 0;
};

}  // namespace

Result<std::size_t> read_key_file(std::string_view bytes, const KeyFileOptions& options, const TakeKey& take) {
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xD0\xCF\x11\xE0")) {
    return fail(Code::invalid_request, "the file is a workbook or an archive; save the sheet as CSV UTF-8");
  }
  const auto text = decode_text(bytes, options.charset);
  if (!text) return fail(text);
  return KeyReader(options, take).read(*text);
}

}  // namespace orderonce::shop
