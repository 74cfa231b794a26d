#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/result.hpp"

namespace orderonce {

// Case is folded for ASCII only, as the protocols do.
std::string to_lower(std::string_view text);
bool equals_ignoring_case(std::string_view left, std::string_view right);

// Without the spaces and tabs at either end.
std::string_view trim(std::string_view text);
// Without any Unicode white space or invisible marks at either end: what pasted text brings along.
std::string_view trim_unicode(std::string_view text);

// Returns what stands before the first separator, and leaves in `text` what follows it.
std::string_view take_until(std::string_view& text, char separator);
std::vector<std::string_view> split(std::string_view text, char separator);

// Adds a part after its length, so that no two lists read the same.
void append_part(std::string& whole, std::string_view part);

// The whole text as a decimal number.
std::optional<std::int64_t> parse_integer(std::string_view text);

// Valid UTF-8 with no control characters.
bool is_printable(std::string_view text);
// The text with each byte that is not valid UTF-8 replaced, so that it can be put into JSON.
std::string to_valid_utf8(std::string_view text);

// What `decode_text` reads a file as: the charset of its Unicode signature, else `charset`.
std::string charset_of(std::string_view bytes, const std::string& charset);
// Turns a file into UTF-8. An error names the line that does not fit.
Result<std::string> decode_text(std::string_view bytes, const std::string& charset);

}  // namespace orderonce
