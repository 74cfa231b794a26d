#include "channels/bills/cells.hpp"

#include <algorithm>

#include "channels/china.hpp"
#include "core/csv.hpp"
#include "core/text.hpp"

namespace orderonce::channels {
namespace {

std::vector<std::string> split_at(std::string_view line, std::string_view separator) {
  constexpr std::size_t kUsualCells = 32;
  std::vector<std::string> cells;
  cells.reserve(kUsualCells);
  for (auto end = line.find(separator); end != std::string_view::npos; end = line.find(separator)) {
    cells.emplace_back(line.substr(0, end));
    line.remove_prefix(end + separator.size());
  }
  cells.emplace_back(line);
  return cells;
}

// The channels do not quote, so a product's name may hold bare commas and quotation marks. Spreadsheets do quote.
std::vector<std::string> raw_cells(std::string_view line, char separator, std::size_t width) {
  std::vector<std::string> cells;
  if (line.starts_with('`')) cells = split_at(line, std::string{separator, '`'});
  if (width > 0 && cells.size() == width) return cells;
  cells.clear();
  const auto keep = [&](const csv::Row& row) {
    cells.assign(row.cells.begin(), row.cells.end());
    return true;
  };
  if (line.contains('"') && csv::read(line, separator, keep)) return cells;
  return split_at(line, {&separator, 1});
}

}  // namespace

std::vector<std::string> split_bill_line(std::string_view line, char separator, std::size_t width) {
  std::vector<std::string> cells = raw_cells(line, separator, width);
  for (std::string& cell : cells) {
    std::string_view text = trim_unicode(cell);
    if (text.starts_with('`')) text = trim_unicode(text.substr(1));
    if (text.size() != cell.size()) cell = std::string(text);
  }
  return cells;
}

std::optional<Money> parse_bill_amount(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  const auto fen = from_yuan(text.substr(is_negative ? 1 : 0));
  return fen && is_negative ? -*fen : fen;
}

std::optional<Instant> parse_bill_time(std::string_view text) {
  if (text.find_first_of("-/") != 4) return std::nullopt;
  std::string spelt(text);
  std::ranges::replace(spelt, '/', '-');
  std::ranges::replace(spelt, ' ', 'T');
  // Spreadsheets drop the seconds, and at midnight the whole time.
  if (!spelt.contains('T')) spelt += "T00:00";
  if (std::ranges::count(spelt, ':') == 1) spelt += ":00";
  return parse_time(spelt + "+08:00");
}

Instant bill_day_of(Instant time) { return std::chrono::floor<std::chrono::days>(time + kChinaOffset) - kChinaOffset; }

std::string format_bill_day(Instant time) {
  const std::string local = china_time(time);
  return local.substr(0, local.find(' '));
}

}  // namespace orderonce::channels
