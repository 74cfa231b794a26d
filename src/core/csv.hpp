#pragma once

#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "core/result.hpp"

namespace orderonce::csv {

struct Row {
  std::size_t line;  // where it begins, from 1
  std::span<const std::string> cells;
};

// Hands each row that is not empty to `take`, with its cells trimmed, until that returns false. An error names the
// line with a broken quote.
Result<void> read(std::string_view text, char separator, const std::function<bool(const Row&)>& take);

// What a file starts with so that spreadsheets open it as UTF-8.
constexpr std::string_view kSignature = "\uFEFF";

// A cell that a spreadsheet shows as it is: never run as a formula, nor rounded as a number or date.
std::string text_cell(std::string_view text);
// The cells are numbers, our own words, or from `text_cell`.
void append_row(std::string& file, std::initializer_list<std::string_view> cells);

}  // namespace orderonce::csv
