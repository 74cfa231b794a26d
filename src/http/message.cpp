#include "http/message.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/encoding.hpp"
#include "core/text.hpp"

namespace orderonce::http {
namespace {

std::string_view unquoted(std::string_view text) {
  const bool is_quoted = text.size() >= 2 && text.starts_with('"') && text.ends_with('"');
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

std::string form_decode(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '+', ' ');
  return percent_decode(spaced);
}

}  // namespace

std::optional<std::string_view> Headers::find(std::string_view name) const {
  for (const Header& header : headers_) {
    if (equals_ignoring_case(header.name, name)) return header.value;
  }
  return std::nullopt;
}

std::vector<std::string_view> Headers::find_all(std::string_view name) const {
  std::vector<std::string_view> values;
  for (const Header& header : headers_) {
    if (equals_ignoring_case(header.name, name)) values.emplace_back(header.value);
  }
  return values;
}

bool Headers::lists(std::string_view name, std::string_view word) const {
  for (std::string_view list : find_all(name)) {
    while (!list.empty()) {
      if (equals_ignoring_case(trim(take_until(list, ',')), word)) return true;
    }
  }
  return false;
}

std::optional<std::string_view> Headers::cookie(std::string_view name) const {
  for (std::string_view cookies : find_all("Cookie")) {
    while (!cookies.empty()) {
      std::string_view cookie = take_until(cookies, ';');
      if (trim(take_until(cookie, '=')) == name) return unquoted(trim(cookie));
    }
  }
  return std::nullopt;
}

std::optional<std::string_view> Headers::bearer() const {
  std::string_view credentials = find("Authorization").value_or("");
  if (!equals_ignoring_case(take_until(credentials, ' '), "Bearer")) return std::nullopt;
  return trim(credentials);
}

void Headers::add(std::string_view name, std::string_view value) {
  constexpr std::size_t kUsualCount = 8;
  if (headers_.empty()) headers_.reserve(kUsualCount);
  headers_.emplace_back(std::string(name), std::string(value));
}

void Headers::set(std::string_view name, std::string_view value) {
  Header header{std::string(name), std::string(value)};
  remove(header.name);
  headers_.push_back(std::move(header));
}

void Headers::remove(std::string_view name) {
  std::erase_if(headers_, [&](const Header& header) { return equals_ignoring_case(header.name, name); });
}

void Headers::append_to(std::string& wire) const {
  for (const Header& header : headers_) {
    const std::size_t start = wire.size();
    wire.append(header.name).append(": ").append(header.value);
    const std::string_view line = std::string_view(wire).substr(start);
    if (line.contains('\r') || line.contains('\n')) throw std::invalid_argument("a header holds a line break");
    wire += "\r\n";
  }
}

Response typed_response(int status, std::string_view content_type, std::string body) {
  return {.status = status,
          .headers = {{"Content-Type", std::string(content_type)}, {"Cache-Control", "no-store"}},
          .body = std::move(body)};
}

MediaType media_type_of(const Headers& headers) {
  std::string_view text = headers.find("Content-Type").value_or("");
  MediaType type{.name = to_lower(trim(take_until(text, ';')))};
  while (!text.empty()) {
    std::string_view parameter = take_until(text, ';');
    if (equals_ignoring_case(trim(take_until(parameter, '=')), "charset")) {
      type.charset = to_lower(unquoted(trim(parameter)));
    }
  }
  return type;
}

Parameters::Parameters(std::string_view encoded) {
  while (!encoded.empty()) {
    std::string_view field = take_until(encoded, '&');
    if (field.empty()) continue;
    std::string name = form_decode(take_until(field, '='));
    fields_.emplace_back(std::move(name), form_decode(field));
  }
}

std::optional<std::string_view> Parameters::find(std::string_view name) const {
  const auto found = std::ranges::find_if(fields_, [&](const auto& field) { return field.first == name; });
  if (found == fields_.end()) return std::nullopt;
  return found->second;
}

}  // namespace orderonce::http
