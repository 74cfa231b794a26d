#include "core/encoding.hpp"

#include <fmt/core.h>
#include <openssl/evp.h>

#include <charconv>
#include <limits>
#include <ranges>

#include "core/bytes.hpp"

namespace orderonce {
namespace {

constexpr std::string_view kBase32 = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
constexpr std::string_view kHex = "0123456789abcdef";

}  // namespace

void append_base32(std::string& text, std::uint64_t number, int digits) {
  text.resize(text.size() + static_cast<std::size_t>(digits));
  for (char& digit : std::views::reverse(text) | std::views::take(digits)) {
    digit = kBase32[number & 31U];
    number >>= 5U;
  }
}

std::optional<std::uint64_t> parse_base32(std::string_view digits) {
  std::uint64_t number = 0;
  for (const char digit : digits) {
    const auto value = kBase32.find(digit);
    if (value == std::string_view::npos || number > std::numeric_limits<std::uint64_t>::max() / 32) return std::nullopt;
    number = (number * 32) + value;
  }
  return number;
}

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(writable_bytes(text), raw_bytes(bytes), static_cast<int>(bytes.size()));
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  const std::size_t padding = text.size() - (text.find_last_not_of('=') + 1);
  // OpenSSL would read an = among the digits as a zero.
  if (text.size() % 4 != 0 || padding > 2 || text.substr(0, text.size() - padding).contains('=')) return std::nullopt;
  std::string bytes(text.size() / 4 * 3, '\0');
  const int size = EVP_DecodeBlock(writable_bytes(bytes), raw_bytes(text), static_cast<int>(text.size()));
  if (size != static_cast<int>(bytes.size())) return std::nullopt;
  bytes.resize(bytes.size() - padding);
  return bytes;
}

std::string to_hex(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size() * 2);
  for (const unsigned char byte : bytes) {
    text += kHex[byte >> 4U];
    text += kHex[byte & 15U];
  }
  return text;
}

std::string percent_decode(std::string_view text) {
  if (!text.contains('%')) return std::string(text);
  std::string bytes;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view digits = text.substr(at + 1, 2);
    unsigned char byte = 0;
    const bool is_escape = text[at] == '%' && digits.size() == 2 &&
                           std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end();
    bytes += is_escape ? static_cast<char>(byte) : text[at];
    if (is_escape) at += 2;
  }
  return bytes;
}

std::string percent_encode(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) {
    const auto value = static_cast<unsigned char>(byte);
    const bool is_plain = std::isalnum(value) != 0 || std::string_view("-._~").contains(byte);
    text += is_plain ? std::string(1, byte) : fmt::format("%{:02X}", value);
  }
  return text;
}

std::uint64_t leading_number(std::string_view bytes) {
  std::uint64_t number = 0;
  for (const unsigned char byte : bytes.substr(0, 8)) number = (number << 8U) | byte;
  return number;
}

}  // namespace orderonce
