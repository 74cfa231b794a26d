#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace orderonce {

// Crockford's base 32, at a fixed width: it sorts as the number does, and no spreadsheet or phone call garbles it.
// Writes the low 5 x `digits` bits.
void append_base32(std::string& text, std::uint64_t number, int digits);
std::optional<std::uint64_t> parse_base32(std::string_view digits);

std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);
std::string to_hex(std::string_view bytes);

// Decodes once. A % that begins no escape stays as it is, and so does +.
std::string percent_decode(std::string_view text);
// Leaves only letters, digits and -._~ as they are.
std::string percent_encode(std::string_view bytes);

// The first eight bytes as a number.
std::uint64_t leading_number(std::string_view bytes);

}  // namespace orderonce
