#pragma once

#include <algorithm>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/json.hpp"

namespace orderonce::fuzz {

// One parser under test. `check` feeds it an input, throws if a property is broken, and says whether the parser
// accepted the input. It must accept each seed.
struct Parser {
  std::string_view name;
  bool (*check)(std::string_view input);
  std::vector<std::string> seeds;
};

// Parsers that are fuzzed together. An input's first byte chooses one of them.
using Target = std::vector<Parser>;

Target values_target();
Target requests_target();
Target files_target();
Target http_target();
Target stored_target();

struct NamedTarget {
  std::string_view name;
  Target (*make)();
};
std::span<const NamedTarget> all_targets();

inline void require(bool holds, const char* property) {
  if (!holds) throw std::logic_error(std::string("broken property: ") + property);
}

// An error's detail is shown to the caller.
template <class Value>
bool accepted(const Result<Value>& result) {
  require(result || (!result.error().detail.empty() && result.error().code != Code::internal), "a refusal says why");
  return result.has_value();
}

// The same document with other white space, escapes, number spellings and order of members.
std::string respelt(const json::Value& value);
// The same fields of a form with every byte escaped.
std::string respelt_form(std::string_view form);

}  // namespace orderonce::fuzz
