#include "core/json_writer.hpp"

#include <boost/json/serialize.hpp>

#include <algorithm>

#include "core/text.hpp"

namespace orderonce::json {

Writer::Writer() {
  constexpr std::size_t kUsualSize = 370;
  text_.reserve(kUsualSize);
}

Writer& Writer::name(std::string_view member) {
  value(member);
  text_ += ':';
  needs_comma_ = false;
  return *this;
}

Writer& Writer::value(std::string_view text) {
  const auto is_plain = [](unsigned char byte) { return byte >= ' ' && byte < 0x7F && byte != '"' && byte != '\\'; };
  if (!std::ranges::all_of(text, is_plain)) {
    return raw(boost::json::serialize(boost::json::string_view(to_valid_utf8(text))));
  }
  if (std::exchange(needs_comma_, true)) text_ += ',';
  text_ += '"';
  text_.append(text) += '"';
  return *this;
}

Writer& Writer::value(std::int64_t number) { return raw(std::to_string(number)); }

Writer& Writer::raw(std::string_view json) {
  if (std::exchange(needs_comma_, true)) text_ += ',';
  text_ += json;
  return *this;
}

Writer& Writer::open(char bracket) {
  raw({&bracket, 1});
  needs_comma_ = false;
  return *this;
}

Writer& Writer::close(char bracket) {
  text_ += bracket;
  needs_comma_ = true;
  return *this;
}

}  // namespace orderonce::json
