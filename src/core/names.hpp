#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace orderonce {

// An enum gets its spelling, for JSON and for the database alike, from a `names_of` overload beside it.
template <class Enum>
concept Named = requires(Enum value) { names_of(value); };

template <class... Names>
constexpr auto names(Names... spellings) {
  return std::array<std::string_view, sizeof...(Names)>{spellings...};
}

template <Named Enum>
constexpr std::string_view name_of(Enum value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

template <Named Enum>
constexpr std::optional<Enum> from_name(std::string_view name) {
  const auto all = names_of(Enum{});
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i] == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

// "one of a, b, c", for messages.
template <Named Enum>
std::string choices() {
  std::string text;
  for (const std::string_view name : names_of(Enum{})) text.append(text.empty() ? "one of " : ", ").append(name);
  return text;
}

}  // namespace orderonce
