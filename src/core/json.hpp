#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/result.hpp"

namespace orderonce::json {

constexpr std::size_t kMaxDepth = 64;

// A parsed document. Unlike the usual ones it keeps numbers as they were written, since two ids that round to one
// double are still two requests, and it keeps members that share a name.
struct Value {
  enum class Type : std::uint8_t { null, boolean, number, string, array, object };

  Type type = Type::null;
  std::string name;  // of this member, in an object
  std::string text;  // a string's content; any other scalar as written
  std::vector<Value> children;

  const Value* find(std::string_view member) const;
  // For a number that is whole, however it is written.
  std::optional<std::int64_t> integer() const;
};

// A value takes a hundred bytes however short its text, so `max_values` bounds the time and memory.
Result<Value> parse(std::string_view text, std::size_t max_values = std::numeric_limits<std::size_t>::max());
std::string serialize(const Value& value);
// The same text for documents of equal value, whatever their member order, white space, escapes and number spelling.
std::string canonical(const Value& value);

}  // namespace orderonce::json
