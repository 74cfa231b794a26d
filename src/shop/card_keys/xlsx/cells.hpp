#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// What a cell shows, from what a workbook stores of it.
namespace orderonce::shop::xlsx {

struct Cell {
  std::string text;
  // Why the text may not be what was typed, as it goes on after "line 3". Empty if it can be trusted.
  std::string_view doubt;
  // A number, whose leading zeros are lost if it had any.
  bool is_bare_number = false;
};

// What matters of a number format.
struct Format {
  // A whole number is shown as its digits, with zeros before them up to this many. Zero for any other way to show it.
  std::uint8_t least_digits = 1;
  bool changes_text = false;

  // From a code such as 000000 or yyyy-mm-dd.
  static Format parse(std::string_view code);
  // One of those that a workbook names by number alone.
  static Format built_in(std::string_view id);
};

Cell number_cell(std::string_view stored, Format format);
Cell text_cell(std::string_view text, Format format);

// Reads _x000D_ and its like, by which a workbook holds characters that XML cannot.
std::string unescaped(std::string_view text);

}  // namespace orderonce::shop::xlsx
