#include "core/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"

namespace orderonce {
namespace {

using Type = json::Value::Type;

constexpr std::size_t kMinSecretSize = 32;

std::string variable_for(std::string_view name) {
  std::string variable = "ORDERONCE_";
  for (const unsigned char letter : name) variable += letter == '.' ? '_' : static_cast<char>(std::toupper(letter));
  return variable;
}

std::string joined(std::string_view table, std::string_view name) {
  return table.empty() ? std::string(name) : fmt::format("{}.{}", table, name);
}

}  // namespace

struct Settings::Sources {
  json::Value file;
  Environment environment;
  std::set<std::string> asked;  // dotted names
  std::set<std::string> arrays_of_tables;
  std::vector<Secret> secrets;

  const std::string* ask_environment(const std::string& name) {
    asked.insert(name);
    const auto found = environment.find(variable_for(name));
    return found == environment.end() ? nullptr : &found->second;
  }

  void reject_unknown_in(const json::Value& table, const std::string& path) const {
    for (std::size_t i = 0; i < table.children.size(); ++i) {
      const json::Value& value = table.children[i];
      const std::string name = joined(path, table.type == Type::array ? std::to_string(i) : value.name);
      if (asked.contains(name)) continue;
      const auto inner = asked.lower_bound(name + '.');
      const bool is_known_table = inner != asked.end() && inner->starts_with(name + '.');
      if (is_known_table && value.type != Type::object && !arrays_of_tables.contains(name)) {
        throw Fatal(fmt::format("setting {} must be a table, written [{}]", name, name));
      }
      const bool has_members = value.type == Type::object && !value.children.empty();
      if (!is_known_table && !has_members && !arrays_of_tables.contains(name)) {
        throw Fatal(fmt::format("setting {} is not known", name));
      }
      reject_unknown_in(value, name);
    }
  }
};

Settings::Settings(json::Value file, Environment environment)
    : sources_(std::make_shared<Sources>(Sources{.file = std::move(file), .environment = std::move(environment)})) {}

std::string Settings::full_name(std::string_view name) const { return joined(prefix_, name); }

const json::Value* Settings::in_file(std::string_view name) const {
  const json::Value* value = &sources_->file;
  const std::string path = full_name(name);
  for (const std::string_view step : split(path, '.')) {
    const auto index = value->type == Type::array ? parse_integer(step) : std::nullopt;
    const bool is_element = index && std::cmp_less(*index, value->children.size());
    value = is_element ? &value->children[static_cast<std::size_t>(*index)] : value->find(step);
    if (value == nullptr) return nullptr;
  }
  return value;
}

std::optional<std::string> Settings::scalar(std::string_view name, Type type, std::string_view rule) {
  if (const std::string* text = sources_->ask_environment(full_name(name))) return *text;
  const json::Value* value = in_file(name);
  if (value == nullptr) return std::nullopt;
  // A bare 0 is how people switch a duration off.
  const bool is_zero = value->type == Type::number && value->text == "0";
  if (value->type != type && !is_zero) reject(name, rule);
  return value->text;
}

std::optional<std::string> Settings::optional_text(std::string_view name) {
  auto text = scalar(name, Type::string, "must be text in quotes");
  if (text && text->empty()) reject(name, "must not be empty");
  return text;
}

std::string Settings::text(std::string_view name) {
  const auto text = optional_text(name);
  if (!text) reject(name, "is required");
  return *text;
}

std::string Settings::text(std::string_view name, std::string_view fallback) {
  return optional_text(name).value_or(std::string(fallback));
}

std::optional<std::string> Settings::optional_secret(std::string_view name) {
  auto secret = optional_text(name);
  if (secret && secret->size() < kMinSecretSize) {
    reject(name, fmt::format("must have at least {} characters; make one with: openssl rand -hex 32", kMinSecretSize));
  }
  return secret;
}

Secret Settings::secret(std::string_view name, const SecretReader& read, std::string peer) {
  const std::string old_name = fmt::format("old_{}", name);
  std::vector<std::string> values;
  if (auto current = read(*this, name)) values.push_back(std::move(*current));
  if (auto old = read(*this, old_name)) {
    if (values.empty()) reject(old_name, fmt::format("needs {} beside it", name));
    values.push_back(std::move(*old));
  }
  return sources_->secrets.emplace_back(full_name(name), values, std::move(peer));
}

const std::vector<Secret>& Settings::secrets() const { return sources_->secrets; }

std::int64_t Settings::integer(std::string_view name, std::int64_t fallback, Range range) {
  const std::string rule = fmt::format("must be a whole number from {} to {}", range.least, range.most);
  const auto text = scalar(name, Type::number, rule);
  const auto number = text ? parse_integer(*text) : fallback;
  if (!number || *number < range.least || *number > range.most) reject(name, rule);
  return *number;
}

bool Settings::boolean(std::string_view name, bool fallback) {
  constexpr std::string_view kRule = "must be true or false";
  const auto text = scalar(name, Type::boolean, kRule);
  if (text && *text != "true" && *text != "false") reject(name, kRule);
  return text ? *text == "true" : fallback;
}

Millis Settings::duration(std::string_view name, Millis fallback, Millis least) {
  constexpr std::string_view kRule = "must be a duration such as \"10s\": a whole number, then ms, s, m, h or d";
  const auto text = scalar(name, Type::string, kRule);
  const auto length = text ? parse_duration(*text) : fallback;
  if (!length) reject(name, kRule);
  if (*length < least) reject(name, fmt::format("must be at least {}ms", least.count()));
  return *length;
}

std::vector<std::string> Settings::list(std::string_view name, std::vector<std::string> fallback) {
  std::vector<std::string> items;
  if (const std::string* text = sources_->ask_environment(full_name(name))) {
    for (const std::string_view item : split(*text, ',')) items.emplace_back(trim(item));
    return items;
  }
  const json::Value* array = in_file(name);
  if (array == nullptr) return fallback;
  if (array->type != Type::array) reject(name, "must be a list in square brackets");
  for (const json::Value& item : array->children) {
    if (item.type == Type::array || item.type == Type::object) reject(name, "must be a list of plain values");
    items.push_back(item.text);
  }
  return items;
}

bool Settings::has(std::string_view name) const {
  const std::string variable = variable_for(full_name(name));
  return in_file(name) != nullptr || std::ranges::any_of(sources_->environment, [&](const auto& entry) {
           return entry.first == variable || entry.first.starts_with(variable + '_');
         });
}

Settings Settings::table(std::string_view name) const {
  Settings inner = *this;
  inner.prefix_ = full_name(name);
  return inner;
}

std::vector<Settings> Settings::tables(std::string_view name) {
  const json::Value* array = in_file(name);
  if (array != nullptr && array->type != Type::array) {
    reject(name, fmt::format("must be written with double brackets: [[{}]]", full_name(name)));
  }
  sources_->arrays_of_tables.insert(full_name(name));
  const Settings all = table(name);
  std::vector<Settings> found;
  while (all.has(std::to_string(found.size()))) found.push_back(all.table(std::to_string(found.size())));
  return found;
}

void Settings::reject(std::string_view name, std::string_view why) const {
  const std::string variable = variable_for(full_name(name));
  throw Fatal(fmt::format("setting {}{} {}", full_name(name),
                          sources_->environment.contains(variable) ? " (from " + variable + ")" : "", why));
}

void Settings::reject_unknown() const {
  sources_->reject_unknown_in(sources_->file, "");
  Environment unknown = sources_->environment;
  for (const std::string& name : sources_->asked) unknown.erase(variable_for(name));
  if (!unknown.empty())
    throw Fatal(fmt::format("{} in the environment is not a known setting", unknown.begin()->first));
}

}  // namespace orderonce
