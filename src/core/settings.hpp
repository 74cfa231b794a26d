#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/fields.hpp"
#include "core/json.hpp"
#include "core/secret.hpp"
#include "core/time.hpp"

namespace orderonce {

// The settings file under the environment: `secrets.api_key` is also ORDERONCE_SECRETS_API_KEY, which wins. Each
// feature reads its own settings, by dotted name. A wrong one throws `Fatal`, with its name but never its value.
class Settings {
 public:
  using Environment = std::map<std::string, std::string>;

  Settings(json::Value file, Environment environment);

  std::optional<std::string> optional_text(std::string_view name);
  std::string text(std::string_view name);
  std::string text(std::string_view name, std::string_view fallback);
  // At least 32 characters.
  std::optional<std::string> optional_secret(std::string_view name);
  // NAME and, during a rotation, old_NAME. `read` gives the bytes of each, if it is set.
  using SecretReader = std::function<std::optional<std::string>(Settings&, std::string_view name)>;
  Secret secret(std::string_view name, const SecretReader& read = &Settings::optional_secret, std::string peer = "");
  // All that `secret` has given.
  const std::vector<Secret>& secrets() const;
  std::int64_t integer(std::string_view name, std::int64_t fallback, Range range);
  bool boolean(std::string_view name, bool fallback);
  Millis duration(std::string_view name, Millis fallback, Millis least = 1ms);
  // An array of scalars, each as text. In the environment it is separated by commas.
  std::vector<std::string> list(std::string_view name, std::vector<std::string> fallback = {});
  template <Named Enum>
  Enum choice(std::string_view name, Enum fallback) {
    const auto chosen = from_name<Enum>(text(name, name_of(fallback)));
    if (!chosen) reject(name, "must be " + choices<Enum>());
    return *chosen;
  }

  // Whether the setting, or any inside the table, is given.
  bool has(std::string_view name) const;
  // The settings inside a table, by their short names.
  Settings table(std::string_view name) const;
  // An array of tables. In the environment the first is ORDERONCE_NAME_0_...
  std::vector<Settings> tables(std::string_view name);

  [[noreturn]] void reject(std::string_view name, std::string_view why) const;
  // Throws for a setting that nothing has read.
  void reject_unknown() const;

 private:
  struct Sources;

  std::string full_name(std::string_view name) const;
  const json::Value* in_file(std::string_view name) const;
  std::optional<std::string> scalar(std::string_view name, json::Value::Type type, std::string_view rule);

  std::shared_ptr<Sources> sources_;
  std::string prefix_;
};

}  // namespace orderonce
