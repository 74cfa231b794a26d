#include "channels/china.hpp"

#include <fmt/core.h>

#include "core/text.hpp"

namespace orderonce::channels {

std::string to_yuan(Money fen) { return fmt::format("{}.{:02}", fen / 100, fen % 100); }

std::optional<Money> from_yuan(std::string_view text) {
  const std::string_view whole = take_until(text, '.');
  if (whole.empty() || whole.starts_with('-') || text.size() > 2) return std::nullopt;
  const auto fen = parse_integer(fmt::format("{}{:0<2}", whole, text));
  return fen <= kMaxAmount ? fen : std::nullopt;
}

std::string china_time(Instant time, char between) {
  std::string text = format_time(time + kChinaOffset);
  text[text.find('T')] = between;
  return text.substr(0, text.find('.'));
}

}  // namespace orderonce::channels
