#include "core/json_writer.hpp"

#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"

namespace orderonce::json {
namespace {

constexpr std::size_t kUsualTextSize = 380;

// With no early exit, so that the compiler takes many bytes at a time.
bool needs_no_escape(std::string_view text) {
  unsigned char is_odd = 0;
  for (const unsigned char byte : text) {
    is_odd |= static_cast<unsigned char>(byte < ' ' || byte >= 0x7F || byte == '"' || byte == '\\');
  }
  return is_odd == 0;
}

}  // namespace

Writer::Writer() : text_(kUsualTextSize, '\0') {}

std::string Writer::take() {
  text_.resize(std::exchange(size_, 0));
  return std::move(text_);
}

char* Writer::grow(std::size_t size) {
  if (size_ + size > text_.size()) text_.resize(size_ + size + kUsualTextSize);
  return &text_[std::exchange(size_, size_ + size)];
}

char* Writer::next_item(std::size_t size) {
  if (std::exchange(needs_comma_, true)) *grow(1) = ',';
  return grow(size);
}

Writer& Writer::quoted(std::string_view plain) {
  char* start = next_item(plain.size() + 2);
  *start = '"';
  *std::ranges::copy(plain, start + 1).out = '"';
  return *this;
}

Writer& Writer::colon() {
  *grow(1) = ':';
  needs_comma_ = false;
  return *this;
}

Writer& Writer::value(std::string_view text) {
  if (needs_no_escape(text)) return quoted(text);
  // Such as Chinese, which needs no escapes either.
  if (is_printable(text) && !text.contains('"') && !text.contains('\\')) return quoted(text);
  return raw(boost::json::serialize(boost::json::string_view(to_valid_utf8(text))));
}

Writer& Writer::value(std::int64_t number) {
  const fmt::format_int digits(number);
  return raw({digits.data(), digits.size()});
}

Writer& Writer::raw(std::string_view json) {
  std::ranges::copy(json, next_item(json.size()));
  return *this;
}

Writer& Writer::open(char bracket) {
  *next_item(1) = bracket;
  needs_comma_ = false;
  return *this;
}

Writer& Writer::close(char bracket) {
  *grow(1) = bracket;
  needs_comma_ = true;
  return *this;
}

}  // namespace orderonce::json
