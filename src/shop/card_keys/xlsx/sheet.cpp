#include "shop/card_keys/xlsx/sheet.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"

namespace orderonce::shop::xlsx {
namespace {

// What a spreadsheet can hold.
constexpr std::int64_t kLastRow = 1 << 20;
constexpr std::size_t kLastColumn = 1 << 14;
constexpr std::size_t kMaxCellSize = 256 << 10;

// Shared texts stay in memory while the sheet is read.
constexpr std::size_t kMaxSharedTexts = 10'000'000;
constexpr std::size_t kMaxSharedSize = 128 << 20;

constexpr std::string_view kNoText =
    "has a date, a truth value or an error in place of a key; format the column as text and paste the keys again";
constexpr std::string_view kFormula = "has a formula whose result is not saved as text; paste the keys as values";

// Gathers a cell's value, or the runs of its rich text without the phonetic hints above them.
class TextReader : public PartReader {
 public:
  void open(const Element& element) override {
    is_in_hint_ = is_in_hint_ || element.name == "rPh";
    is_in_text_ = !is_in_hint_ && (element.name == "t" || element.name == "v");
  }
  void close(std::string_view name) override {
    is_in_hint_ = is_in_hint_ && name != "rPh";
    if (std::exchange(is_in_text_, false)) whole_ += unescaped(run_);
    run_.clear();
  }
  void text(std::string_view piece) override {
    if (is_in_text_) run_ += piece;
    if (whole_.size() + run_.size() > kMaxCellSize) stop(damaged("a cell is longer than a spreadsheet allows"));
  }

 protected:
  std::string take_text() { return std::exchange(whole_, {}); }

 private:
  std::string whole_;
  std::string run_;
  bool is_in_text_ = false;
  bool is_in_hint_ = false;
};

class SharedTextReader final : public TextReader {
 public:
  SharedTextReader(std::string& all, std::vector<std::uint32_t>& ends) : all_(all), ends_(ends) {}

  void close(std::string_view name) override {
    TextReader::close(name);
    if (name != "si") return;
    all_ += take_text();
    ends_.push_back(static_cast<std::uint32_t>(all_.size()));
    if (all_.size() <= kMaxSharedSize && ends_.size() <= kMaxSharedTexts) return;
    stop(
        fail(Code::too_large, fmt::format("the workbook has more than {} different texts, or more than {} MiB of them; "
                                          "split it, or save the keys as text",
                                          kMaxSharedTexts, kMaxSharedSize >> 20)));
  }

 private:
  std::string& all_;
  std::vector<std::uint32_t>& ends_;
};

// 28 for AB7.
std::size_t column_in(std::string_view reference) {
  std::size_t column = 0;
  for (const char letter :
       to_lower(reference.substr(0, std::min<std::size_t>(reference.find_first_of("0123456789"), 4)))) {
    if (letter < 'a' || letter > 'z') return 0;
    column = (column * 26) + static_cast<std::size_t>(letter - 'a' + 1);
  }
  return column;
}

class SheetReader final : public TextReader {
 public:
  SheetReader(Package& package, const SharedTexts& texts, std::span<const Format> formats, const TakeRow& take)
      : package_(package), texts_(texts), formats_(formats), take_(take) {}

  void open(const Element& element) override {
    is_in_data_ = is_in_data_ || element.name == "sheetData";
    if (!is_in_data_) return;
    TextReader::open(element);
    if (element.name == "row") begin_row(element);
    if (element.name == "c") begin_cell(element);
    has_formula_ = has_formula_ || element.name == "f";
  }

  void close(std::string_view name) override {
    is_in_data_ = is_in_data_ && name != "sheetData";
    if (!is_in_data_) return;
    TextReader::close(name);
    if (name == "c") end_cell();
    if (name != "row" || cells_.empty()) return;
    if (!take_({static_cast<std::size_t>(line_), cells_, is_hidden_})) stop();
    cells_.clear();
  }

 private:
  // Rows and cells that do not say where they are follow the one before.
  void begin_row(const Element& row) {
    const std::int64_t line = row.attribute("r").empty() ? line_ + 1 : parse_integer(row.attribute("r")).value_or(0);
    if (line <= line_ || line > kLastRow || !cells_.empty())
      return stop(damaged("its rows are out of order, or too many"));
    line_ = line;
    column_ = 0;
    is_hidden_ = row.is_set("hidden");
  }

  void begin_cell(const Element& cell) {
    const std::size_t column = cell.attribute("r").empty() ? column_ + 1 : column_in(cell.attribute("r"));
    if (column <= column_ || column > kLastColumn) return stop(damaged("its cells are out of order, or too many"));
    column_ = column;
    type_ = cell.attribute("t");
    has_formula_ = false;
    const auto style = static_cast<std::size_t>(parse_integer(cell.attribute("s")).value_or(0));
    format_ = style < formats_.size() ? formats_[style] : Format{};
  }

  void end_cell() {
    Cell cell = cell_of(take_text());
    if (cell.text.empty()) return;
    if (column_ <= cells_.size()) return stop(damaged("a cell is outside its row"));
    if (auto allowed = package_.spend(column_ - cells_.size()); !allowed) return stop(allowed);
    cells_.resize(column_ - 1);
    cells_.push_back(std::move(cell));
  }

  Cell cell_of(const std::string& stored) {
    if (type_ == "inlineStr" || type_ == "str") return text_cell(stored, format_);
    // Libraries cannot work a formula out, and store nothing or a zero.
    if (has_formula_) return {stored.empty() ? "=" : stored, kFormula};
    const std::string_view value = trim_unicode(stored);
    if (value.empty()) return {};
    if (type_.empty() || type_ == "n") return number_cell(value, format_);
    if (type_ != "s") return {std::string(value), kNoText};

    const auto shared = texts_.find(value);
    auto allowed = shared ? package_.spend(shared->size()) : damaged("a cell's text is missing");
    if (allowed) return text_cell(*shared, format_);
    stop(std::move(allowed));
    return {};
  }

  Package& package_;
  const SharedTexts& texts_;
  std::span<const Format> formats_;
  const TakeRow& take_;
  bool is_in_data_ = false;
  std::int64_t line_ = 0;
  bool is_hidden_ = false;
  std::vector<Cell> cells_;
  std::size_t column_ = 0;  // from 1
  std::string type_;
  Format format_;
  bool has_formula_ = false;
};

}  // namespace

Result<void> SharedTexts::read(Package& package, std::string_view part) {
  SharedTextReader reader(all_, ends_);
  return package.read(part, reader);
}

std::optional<std::string_view> SharedTexts::find(std::string_view number) const {
  const auto index = static_cast<std::size_t>(parse_integer(number).value_or(-1));
  if (index >= ends_.size()) return std::nullopt;
  const std::size_t begin = index == 0 ? 0 : ends_[index - 1];
  return std::string_view(all_).substr(begin, ends_[index] - begin);
}

Result<void> read_sheet(Package& package, std::string_view part, const SharedTexts& texts,
                        std::span<const Format> formats, const TakeRow& take) {
  SheetReader reader(package, texts, formats, take);
  return package.read(part, reader);
}

}  // namespace orderonce::shop::xlsx
