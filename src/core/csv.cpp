#include "core/csv.hpp"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "core/text.hpp"

namespace orderonce::csv {
namespace {

// As many as a spreadsheet has. It bounds the memory that one row can take.
constexpr std::size_t kMaxCells = 16384;
constexpr unsigned char kStrict = CSV_STRICT | CSV_STRICT_FINI;

class Parser {
 public:
  Parser(char separator, const std::function<bool(const Row&)>& take) : take_(take) {
    csv_init(&parser_, kStrict);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    csv_set_blk_size(&parser_, std::size_t{1} << 20);
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser() { csv_free(&parser_); }

  // Fed a line at a time, since libcsv does not count lines.
  Result<void> read(std::string_view text) {
    for (std::size_t line = 1; !text.empty() && wanted_; ++line) {
      const auto line_break = std::ranges::find_if(text, [](char byte) { return byte == '\r' || byte == '\n'; });
      auto size = static_cast<std::size_t>(line_break - text.begin());
      const bool is_blank = trim(text.substr(0, size)).empty();
      size = std::min(text.size(), size + (text.substr(size).starts_with("\r\n") ? 2 : 1));
      if (row_line_ == 0 && !is_blank) row_line_ = line;
      if (!feed(text.substr(0, size))) return broken_quote();
      if (is_too_wide_) {
        return fail(Code::invalid_request, fmt::format("line {} has more than {} cells", line, kMaxCells));
      }
      text.remove_prefix(size);
    }
    if (wanted_ && csv_fini(&parser_, on_cell, on_row, this) != 0) return broken_quote();
    return {};
  }

 private:
  // A quotation mark inside a cell that is not quoted is plain text, as spreadsheets read it. Elsewhere the parser
  // stays strict, since a stray one would swallow the rows after it.
  bool feed(std::string_view bytes) {
    while (true) {
      bytes.remove_prefix(csv_parse(&parser_, bytes.begin(), bytes.size(), on_cell, on_row, this));
      if (bytes.empty()) return true;
      if (parser_.quoted != 0 || csv_error(&parser_) != CSV_EPARSE) return false;
      csv_set_opts(&parser_, 0);
      bytes.remove_prefix(csv_parse(&parser_, bytes.begin(), 1, on_cell, on_row, this));
      csv_set_opts(&parser_, kStrict);
    }
  }

  std::unexpected<Error> broken_quote() const {
    return fail(Code::invalid_request,
                fmt::format("line {} is not valid CSV: a quotation mark is misplaced or never closed", row_line_));
  }

  static void on_cell(void* data, std::size_t size, void* context) {
    auto& self = *static_cast<Parser*>(context);
    self.is_too_wide_ = self.is_too_wide_ || self.cells_.size() == kMaxCells;
    if (!self.is_too_wide_) self.cells_.emplace_back(trim_unicode({static_cast<const char*>(data), size}));
  }

  static void on_row(int /*terminator*/, void* context) {
    auto& self = *static_cast<Parser*>(context);
    if (!self.is_too_wide_ && !std::ranges::all_of(self.cells_, &std::string::empty)) {
      self.wanted_ = self.take_({self.row_line_, self.cells_});
    }
    self.cells_.clear();
    self.row_line_ = 0;
  }

  csv_parser parser_{};
  const std::function<bool(const Row&)>& take_;
  std::vector<std::string> cells_;
  std::size_t row_line_ = 0;
  bool wanted_ = true;
  bool is_too_wide_ = false;
};

}  // namespace

Result<void> read(std::string_view text, char separator, const std::function<bool(const Row&)>& take) {
  return Parser(separator, take).read(text);
}

std::string text_cell(std::string_view text) {
  if (text.empty()) return {};
  // A leading tab makes Excel and WPS take the cell as text, and `read` trims it off again.
  const std::string marked = '\t' + std::string(text);
  std::string quoted(csv_write(nullptr, 0, marked.data(), marked.size()), '\0');
  csv_write(quoted.data(), quoted.size(), marked.data(), marked.size());
  return quoted;
}

void append_row(std::string& file, std::initializer_list<std::string_view> cells) {
  for (const std::string_view cell : cells) file.append(cell) += ',';
  file.back() = '\r';
  file += '\n';
}

}  // namespace orderonce::csv
