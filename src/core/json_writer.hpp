#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/names.hpp"
#include "core/time.hpp"

namespace orderonce::json {

// Writes JSON straight into a string, in the order given: a replay must rebuild the same bytes.
class Writer {
 public:
  Writer();

  Writer& begin_object() { return open('{'); }
  Writer& end_object() { return close('}'); }
  Writer& begin_array() { return open('['); }
  Writer& end_array() { return close(']'); }
  Writer& name(std::string_view member) { return value(member).colon(); }

  // Bytes that are not UTF-8 are replaced.
  Writer& value(std::string_view text);
  Writer& value(std::int64_t number);
  Writer& value(Instant time) { return quoted(format_time(time)); }
  Writer& value(std::nullopt_t /*null*/) { return raw("null"); }
  Writer& value(std::same_as<bool> auto truth) { return raw(truth ? "true" : "false"); }
  Writer& value(Named auto choice) { return quoted(name_of(choice)); }
  template <class Inner>
  Writer& value(const std::optional<Inner>& maybe) {
    return maybe ? value(*maybe) : value(std::nullopt);
  }
  // Text that is JSON already.
  Writer& raw(std::string_view json);

  template <class Member>
  Writer& field(std::string_view member, const Member& content) {
    return name(member).value(content);
  }
  // A name that is written in the source needs no escapes.
  template <std::size_t kSize, class Member>
  Writer& field(const char (&member)[kSize], const Member& content) {  // NOLINT(*-avoid-c-arrays): a literal
    return quoted({member, kSize - 1}).colon().value(content);
  }
  // Null for an empty text.
  Writer& field_or_null(std::string_view member, std::string_view text) {
    return text.empty() ? field(member, std::nullopt) : field(member, text);
  }

  // An array with an object for each row. `write` writes one row's members.
  template <class Rows, class Write>
  Writer& objects(std::string_view member, const Rows& rows, Write write) {
    name(member).begin_array();
    for (const auto& row : rows) {
      write(begin_object(), row);
      end_object();
    }
    return end_array();
  }

  std::string take();

 private:
  Writer& open(char bracket);
  Writer& close(char bracket);
  Writer& colon();
  Writer& quoted(std::string_view plain);
  // Makes room for the next item, after its comma if it needs one.
  char* next_item(std::size_t size);
  char* grow(std::size_t size);

  std::string text_;  // longer than what is written, so that an item costs one check for room
  std::size_t size_ = 0;
  bool needs_comma_ = false;
};

// A writer with an object begun.
inline Writer object() {
  Writer out;
  out.begin_object();
  return out;
}

template <class Row, class Write>
std::string object_of(const Row& row, const Write& write) {
  Writer out = object();
  write(out, row);
  return out.end_object().take();
}

}  // namespace orderonce::json
