#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <variant>

#include "core/names.hpp"

// One JSON object a line, on standard error. Logging never blocks: lines are written ten times a second, and are
// dropped, with a line that counts them, while the reader is far behind. No secret or card key may be passed.
namespace orderonce::log {

enum class Level : std::uint8_t { info, warning, error };
constexpr auto names_of(Level /*tag*/) { return names("info", "warning", "error"); }

// A field with an empty text is left out.
struct Field {
  std::string_view name;
  std::variant<std::string_view, std::int64_t> value;
};

void set_level(Level least);
void write(Level level, std::string_view event, std::initializer_list<Field> fields);
void flush();

inline void info(std::string_view event, std::initializer_list<Field> fields = {}) {
  write(Level::info, event, fields);
}
inline void warning(std::string_view event, std::initializer_list<Field> fields = {}) {
  write(Level::warning, event, fields);
}
inline void error(std::string_view event, std::initializer_list<Field> fields = {}) {
  write(Level::error, event, fields);
}

}  // namespace orderonce::log
