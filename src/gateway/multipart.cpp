#include "gateway/multipart.hpp"

#include <cstring>

#include "core/text.hpp"

namespace orderonce::gateway {
namespace {

constexpr std::size_t kMaxParts = 10'000;
constexpr std::string_view kLineEnd = "\r\n";

// The value of name=value or name="value" after a header's first semicolon.
std::optional<std::string_view> parameter_of(std::string_view header, std::string_view wanted) {
  take_until(header, ';');
  while (!header.empty()) {
    const std::string_view name = trim(take_until(header, '='));
    header = trim(header);
    std::string_view value;
    if (header.starts_with('"')) {
      std::size_t end = 1;
      while (end < header.size() && header[end] != '"') end += header[end] == '\\' ? 2U : 1U;
      value = header.substr(1, end - 1);
      header.remove_prefix(std::min(end, header.size()));
      take_until(header, ';');
    } else {
      value = trim(take_until(header, ';'));
    }
    if (equals_ignoring_case(name, wanted)) return value;
  }
  return std::nullopt;
}

// Returns what stands before the marker, and leaves what follows. memmem takes linear time on any input.
std::optional<std::string_view> take_through(std::string_view& text, std::string_view marker) {
  if (text.empty()) return std::nullopt;
  const void* found = memmem(text.data(), text.size(), marker.data(), marker.size());
  if (found == nullptr) return std::nullopt;
  const std::string_view before(text.begin(), static_cast<const char*>(found));
  text.remove_prefix(before.size() + marker.size());
  return before;
}

std::optional<Part> parse_part(std::string_view text) {
  std::optional<Part> part;
  for (auto line = take_through(text, kLineEnd); line; line = take_through(text, kLineEnd)) {
    if (line->empty()) {
      if (part) part->bytes = text;
      return part;
    }
    if (!equals_ignoring_case(take_until(*line, ':'), "Content-Disposition")) continue;
    const auto name = parameter_of(*line, "name");
    if (!name || part) return std::nullopt;
    const auto encoded_name = parameter_of(*line, "filename*");
    part = Part{*name, encoded_name ? encoded_name : parameter_of(*line, "filename")};
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::vector<Part>> parse_multipart(std::string_view content_type, std::string_view body) {
  const std::string_view boundary = parameter_of(content_type, "boundary").value_or("");
  const std::string delimiter = std::string("\r\n--").append(boundary);
  if (boundary.empty() || !take_through(body, std::string_view(delimiter).substr(kLineEnd.size()))) return std::nullopt;
  std::vector<Part> parts;
  while (body.starts_with(kLineEnd) && parts.size() < kMaxParts) {
    body.remove_prefix(kLineEnd.size());
    const auto part = parse_part(take_through(body, delimiter).value_or(""));
    if (!part) return std::nullopt;
    parts.push_back(*part);
  }
  // Some backends would read on past the end.
  if (body != "--" && body != "--\r\n") return std::nullopt;
  return parts;
}

}  // namespace orderonce::gateway
