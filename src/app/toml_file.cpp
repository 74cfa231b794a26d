#include "app/toml_file.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include "app/files.hpp"
#include "core/text.hpp"

namespace orderonce::app {
namespace {

using Type = json::Value::Type;

constexpr std::size_t kMaxFileSize = 1 << 20;

json::Value convert(const toml::node& node) {
  if (const auto* text = node.as_string()) return {.type = Type::string, .text = text->get()};
  if (const auto* truth = node.as_boolean()) return {.type = Type::boolean, .text = truth->get() ? "true" : "false"};
  if (const auto* whole = node.as_integer()) return {.type = Type::number, .text = std::to_string(whole->get())};
  if (const auto* real = node.as_floating_point())
    return {.type = Type::number, .text = fmt::format("{}", real->get())};
  json::Value value;
  if (const auto* array = node.as_array()) {
    value.type = Type::array;
    for (const toml::node& element : *array) value.children.push_back(convert(element));
  } else if (const auto* table = node.as_table()) {
    value.type = Type::object;
    for (const auto& [name, member] : *table) value.children.emplace_back(convert(member)).name = name.str();
  }
  return value;
}

}  // namespace

json::Value read_toml(const std::filesystem::path& file) {
  const auto text = decode_text(read_file(file, kMaxFileSize), "UTF-8");
  if (!text) throw Fatal(fmt::format("{} is not UTF-8 text; save it as UTF-8", file.string()));
  try {
    return convert(toml::parse(*text));
  } catch (const toml::parse_error& error) {
    throw Fatal(fmt::format("{}, line {}: {}", file.string(), error.source().begin.line, error.description()));
  }
}

}  // namespace orderonce::app
