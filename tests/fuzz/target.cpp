#include "fuzz/target.hpp"

#include <fmt/core.h>

#include <array>

#include "http/message.hpp"

namespace orderonce::fuzz {
namespace {

std::string escaped_string(std::string_view text) {
  std::string written = "\"";
  for (const unsigned char byte : text) {
    written += byte < 0x80 ? fmt::format("\\u{:04X}", byte) : std::string(1, static_cast<char>(byte));
  }
  return written + '"';
}

std::string padded_number(const std::string& number) {
  const auto mark = std::min(number.find_first_of("eE"), number.size());
  // An exponent past 32 bits is compared as it is written.
  if (number.size() - mark > 9) return number;
  return number.substr(0, mark) + (number.contains('.') ? "0" : ".0") +
         (mark < number.size() ? number.substr(mark) : "E+00");
}

std::string escaped_bytes(std::string_view bytes) {
  std::string written;
  for (const unsigned char byte : bytes) written += fmt::format("%{:02x}", byte);
  return written;
}

}  // namespace

std::span<const NamedTarget> all_targets() {
  static constexpr std::array kTargets{
      NamedTarget{"values", values_target}, NamedTarget{"requests", requests_target},
      NamedTarget{"files", files_target},   NamedTarget{"http", http_target},
      NamedTarget{"stored", stored_target},
  };
  return kTargets;
}

std::string respelt(const json::Value& value) {
  using Type = json::Value::Type;
  if (value.type == Type::string) return escaped_string(value.text);
  if (value.type == Type::number) return padded_number(value.text);
  if (value.type != Type::array && value.type != Type::object) return value.text;

  const bool is_object = value.type == Type::object;
  std::vector<const json::Value*> children;
  children.reserve(value.children.size());
  for (const json::Value& child : value.children) children.push_back(&child);
  // Members that share a name keep their order.
  std::ranges::sort(children, [](const json::Value* left, const json::Value* right) {
    return left->name != right->name ? left->name > right->name : left < right;
  });
  std::string text = is_object ? "{\t" : "[\t";
  for (const json::Value* child : children) {
    if (child != children.front()) text += " ,\r\n";
    if (is_object) text += escaped_string(child->name) + " : ";
    text += respelt(*child);
  }
  return text + (is_object ? " }" : " ]");
}

std::string respelt_form(std::string_view form) {
  std::string written;
  for (const auto& [name, value] : http::Parameters(form)) {
    written += fmt::format("&{}={}&", escaped_bytes(name), escaped_bytes(value));
  }
  return written;
}

}  // namespace orderonce::fuzz
