#include "core/fields.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"

namespace orderonce {
namespace {

using Type = json::Value::Type;

bool is_name(std::string_view text, std::size_t max_size) {
  return !text.empty() && text.size() <= max_size && is_printable(text);
}

std::string name_rule(std::size_t max_size) {
  return fmt::format("must be text of 1 to {} bytes of UTF-8, with no control characters", max_size);
}

}  // namespace

Result<void> check_name(std::string_view label, std::string_view text, std::size_t max_size) {
  if (is_name(text, max_size)) return {};
  return fail(Code::invalid_request, fmt::format("{} {}", label, name_rule(max_size)));
}

Fields::Fields(const json::Value& object, std::string path) : object_(object), path_(std::move(path)) {
  if (object.type != Type::object) fault_ = (path_.empty() ? "the body" : path_) + " must be a JSON object";
}

const json::Value* Fields::optional_value(std::string_view name) {
  const json::Value* value = object_.find(name);
  if (value == nullptr) return nullptr;
  read_.push_back(value);
  return value->type == Type::null ? nullptr : value;
}

std::optional<std::string> Fields::optional_text(std::string_view name, std::size_t max_size) {
  const json::Value* value = optional_value(name);
  if (value == nullptr) return std::nullopt;
  if (value->type == Type::string && is_name(value->text, max_size)) return value->text;
  reject(name, name_rule(max_size));
  return std::nullopt;
}

std::optional<std::int64_t> Fields::optional_integer(std::string_view name, Range range) {
  const json::Value* value = optional_value(name);
  if (value == nullptr) return std::nullopt;
  const auto number = value->integer();
  if (number && *number >= range.least && *number <= range.most) return number;
  reject(name, fmt::format("must be a whole number from {} to {}", range.least, range.most));
  return std::nullopt;
}

std::optional<bool> Fields::optional_boolean(std::string_view name) {
  const json::Value* value = optional_value(name);
  if (value == nullptr) return std::nullopt;
  if (value->type != Type::boolean) reject(name, "must be true or false");
  return value->text == "true";
}

std::optional<Instant> Fields::optional_time(std::string_view name) {
  const json::Value* value = optional_value(name);
  if (value == nullptr) return std::nullopt;
  const auto time = parse_time(value->text);
  if (!time) reject(name, "must be an RFC 3339 time with its zone, such as 2030-01-31T23:59:59+08:00");
  return time;
}

std::string Fields::text(std::string_view name, std::size_t max_size) {
  auto text = optional_text(name, max_size);
  if (!text) reject(name, "is required");
  return std::move(text).value_or("");
}

std::int64_t Fields::integer(std::string_view name, Range range) {
  const auto number = optional_integer(name, range);
  if (!number) reject(name, "is required");
  return number.value_or(range.least);
}

void Fields::each_object(std::string_view name, std::size_t most, const std::function<void(Fields&)>& read) {
  const json::Value* array = optional_value(name);
  if (array == nullptr || array->type != Type::array || array->children.empty() || array->children.size() > most) {
    reject(name, fmt::format("must be an array of 1 to {} objects", most));
    return;
  }
  for (std::size_t i = 0; i < array->children.size() && fault_.empty(); ++i) {
    Fields element(array->children[i], fmt::format("{}[{}]", name, i));
    read(element);
    if (auto checked = element.finish(); !checked) fault_ = std::move(checked.error().detail);
  }
}

void Fields::reject(std::string_view name, std::string_view why) {
  if (fault_.empty()) fault_ = fmt::format("{}{}{} {}", path_, path_.empty() ? "" : ".", name, why);
}

Result<void> Fields::finish() {
  if (object_.type != Type::object) return finish_ignoring_others();
  for (const json::Value& member : object_.children) {
    if (std::ranges::contains(read_, &member)) continue;
    // This comes first: a misspelt name is the cause of the "is required" that it leads to.
    fault_.clear();
    reject(member.name.substr(0, kMaxNameSize),
           object_.find(member.name) == &member ? "is not a known field" : "is given twice");
    break;
  }
  return finish_ignoring_others();
}

Result<void> Fields::finish_ignoring_others() const {
  if (fault_.empty()) return {};
  return fail(Code::invalid_request, fault_);
}

}  // namespace orderonce
