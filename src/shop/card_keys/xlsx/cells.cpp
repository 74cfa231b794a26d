#include "shop/card_keys/xlsx/cells.hpp"

#include <fmt/core.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "core/text.hpp"

namespace orderonce::shop::xlsx {
namespace {

// Spreadsheets keep 15 digits of a number, and turn the rest into zeros.
constexpr double kFirstRoundedNumber = 1e15;

constexpr std::string_view kRounded =
    "has a number of more than 15 digits, which a spreadsheet rounds, so its last digits are lost; "
    "format the column as text and paste the keys again";
constexpr std::string_view kNotAsTyped =
    "has a date, a fraction or a formatted number, which a spreadsheet does not keep as it was typed; "
    "format the column as text and paste the keys again";
constexpr std::string_view kDecorated =
    "has a key whose format shows more than the cell holds; save the sheet as CSV UTF-8 to import what it shows";

// Without the _) that only makes room for a bracket.
std::string without_padding(std::string_view code) {
  std::string plain;
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (code[at] == '_') {
      ++at;
    } else {
      plain += code[at];
    }
  }
  return plain;
}

void append_character(std::string& text, std::uint16_t character) {
  std::array<char, U8_MAX_LENGTH> bytes{};
  std::size_t size = 0;
  U8_APPEND_UNSAFE(bytes, size, U_IS_SURROGATE(character) ? 0xFFFD : character);  // NOLINT: ICU's macro
  text.append(bytes.data(), size);
}

}  // namespace

Format Format::parse(std::string_view code) {
  const std::string plain = without_padding(code);
  // The first section is for positive numbers, and the one with an @ for text.
  const std::string_view first = std::string_view(plain).substr(0, plain.find(';'));
  Format format{.least_digits = 0, .changes_text = plain.contains('@') && plain != "@" && !plain.ends_with(";@")};
  if (first == "@" || equals_ignoring_case(first, "General") || first == "G/通用格式") format.least_digits = 1;
  const std::string_view zeros = first.substr(std::min(first.find_first_not_of('#'), first.size()));
  if (!first.empty() && zeros.find_first_not_of('0') == std::string_view::npos &&
      zeros.size() <= std::numeric_limits<std::uint8_t>::max()) {
    format.least_digits = static_cast<std::uint8_t>(std::max<std::size_t>(zeros.size(), 1));
  }
  return format;
}

Format Format::built_in(std::string_view id) {
  const bool is_plain = id.empty() || id == "0" || id == "1" || id == "49";  // General, 0 and @
  return is_plain ? Format{} : Format{.least_digits = 0};
}

Cell number_cell(std::string_view stored, Format format) {
  double number = 0;
  const auto [end, error] = std::from_chars(stored.begin(), stored.end(), number);
  const bool is_whole =
      error == std::errc{} && end == stored.end() && !std::signbit(number) && number == std::floor(number);
  if (is_whole && number >= kFirstRoundedNumber) return {std::string(stored), kRounded};
  if (!is_whole || format.least_digits == 0) return {std::string(stored), kNotAsTyped};
  return {.text = fmt::format("{:0{}}", static_cast<std::int64_t>(number), format.least_digits),
          .is_bare_number = format.least_digits == 1};
}

Cell text_cell(std::string_view text, Format format) {
  return {std::string(trim_unicode(text)), format.changes_text ? kDecorated : ""};
}

std::string unescaped(std::string_view text) {
  constexpr std::size_t kEscapeSize = std::string_view("_x000D_").size();
  std::string plain;
  for (auto at = text.find("_x"); at != std::string_view::npos; at = text.find("_x")) {
    plain += text.substr(0, at);
    text.remove_prefix(at);
    std::uint16_t character = 0;
    const bool is_escape =
        text.size() >= kEscapeSize && text[kEscapeSize - 1] == '_' &&
        std::from_chars(&text[2], &text[kEscapeSize - 1], character, 16).ptr == &text[kEscapeSize - 1];
    append_character(plain, is_escape ? character : '_');
    text.remove_prefix(is_escape ? kEscapeSize : 1);
  }
  return plain.append(text);
}

}  // namespace orderonce::shop::xlsx
