#include "core/text.hpp"

#include <fmt/core.h>
#include <unicode/uchar.h>
#include <unicode/ucnv.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>

namespace orderonce {
namespace {

char lower(char letter) { return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter; }

// Reads one code point and moves `at` past it. Negative for bytes that are not UTF-8.
UChar32 next_character(std::string_view text, std::size_t& at) {
  UChar32 character = 0;
  U8_NEXT(text, at, text.size(), character);  // NOLINT: ICU's macro
  return character;
}

bool is_blank(UChar32 character) {
  constexpr UChar32 kByteOrderMark = 0xFEFF;
  constexpr UChar32 kZeroWidthSpace = 0x200B;
  // Unicode's tables take far longer to ask.
  if (character > ' ' && character <= '~') return false;
  return character == kByteOrderMark || character == kZeroWidthSpace || u_isUWhiteSpace(character) != 0;
}

using Converter = std::unique_ptr<UConverter, decltype(&ucnv_close)>;

// The charset that the signature names, which is taken off. Null if there is none.
const char* take_signature(std::string_view& bytes) {
  if (bytes.empty()) return nullptr;
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t size = 0;
  const std::string_view start = bytes.substr(0, 4);
  const char* name =
      ucnv_detectUnicodeSignature(start.begin(), static_cast<std::int32_t>(start.size()), &size, &status);
  // The signature of UTF-7 is "+/v8", with which a base64 key may begin.
  if (name == nullptr || std::string_view(name) == "UTF-7") return nullptr;
  bytes.remove_prefix(static_cast<std::size_t>(size));
  return name;
}

}  // namespace

std::string to_lower(std::string_view text) {
  std::string lowered(text);
  std::ranges::transform(lowered, lowered.begin(), lower);
  return lowered;
}

bool equals_ignoring_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, lower, lower);
}

std::string_view trim(std::string_view text) {
  const auto first = text.find_first_not_of(" \t");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t") - first + 1);
}

std::string_view trim_unicode(std::string_view text) {
  for (std::size_t at = 0; !text.empty() && is_blank(next_character(text, at)); at = 0) text.remove_prefix(at);
  while (!text.empty()) {
    std::size_t start = text.size() - 1;
    while (start > 0 && U8_IS_TRAIL(text[start])) --start;  // NOLINT: ICU's macro
    std::size_t end = start;
    if (!is_blank(next_character(text, end)) || end != text.size()) break;
    text.remove_suffix(end - start);
  }
  return text;
}

std::string_view take_until(std::string_view& text, char separator) {
  const auto at = text.find(separator);
  const std::string_view head = text.substr(0, at);
  text.remove_prefix(at == std::string_view::npos ? text.size() : at + 1);
  return head;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) parts.push_back(take_until(text, separator));
  return parts;
}

void append_part(std::string& whole, std::string_view part) {
  whole.append(std::to_string(part.size())).append(":").append(part);
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return number;
}

bool is_printable(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const UChar32 character = next_character(text, at);
    if (character < ' ' || (character >= 0x7F && character < 0xA0)) return false;
  }
  return true;
}

std::string to_valid_utf8(std::string_view text) {
  std::string valid;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at;
    const bool fits = next_character(text, at) >= 0;
    valid += fits ? text.substr(start, at - start) : "\uFFFD";
  }
  return valid;
}

std::string charset_of(std::string_view bytes, const std::string& charset) {
  const char* signed_as = take_signature(bytes);
  return signed_as != nullptr ? signed_as : charset;
}

Result<std::string> decode_text(std::string_view bytes, const std::string& charset) {
  if (bytes.empty()) return std::string();
  const char* signed_as = take_signature(bytes);
  const char* name = signed_as != nullptr ? signed_as : charset.c_str();

  UErrorCode status = U_ZERO_ERROR;
  const Converter from(ucnv_open(name, &status), ucnv_close);
  const Converter to(ucnv_open("UTF-8", &status), ucnv_close);
  ucnv_setToUCallBack(from.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  if (U_FAILURE(status) != 0) {
    return fail(Code::invalid_request, fmt::format("charset \"{}\" is not known; try UTF-8 or GBK", charset));
  }

  std::string text;
  text.reserve(bytes.size());
  std::array<UChar, 1024> pivot{};
  std::array<char, 16384> piece{};
  UChar* pivot_read = pivot.data();
  UChar* pivot_written = pivot.data();
  const char* source = bytes.begin();
  for (status = U_BUFFER_OVERFLOW_ERROR; status == U_BUFFER_OVERFLOW_ERROR;) {
    status = U_ZERO_ERROR;
    char* target = piece.data();
    ucnv_convertEx(to.get(), from.get(), &target, piece.end(), &source, bytes.end(), pivot.data(), &pivot_read,
                   &pivot_written, pivot.end(), 0, 1, &status);
    text.append(piece.data(), target);
  }
  if (U_SUCCESS(status) != 0) return text;
  return fail(Code::invalid_request,
              fmt::format("line {} is not {} text; save the file as UTF-8, or name its charset, such as charset=GBK "
                          "for a file from Chinese Windows",
                          std::ranges::count(text, '\n') + 1, name));
}

}  // namespace orderonce
