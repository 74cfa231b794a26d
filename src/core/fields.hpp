#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/json.hpp"
#include "core/names.hpp"
#include "core/result.hpp"
#include "core/time.hpp"

namespace orderonce {

// The longest SKU, coupon code, buyer id, provider id or transaction id, in bytes.
constexpr std::size_t kMaxNameSize = 128;

// Checks a name that came from a path, header or query, as `Fields::text` checks one in a body.
Result<void> check_name(std::string_view label, std::string_view text, std::size_t max_size = kMaxNameSize);

struct Range {
  std::int64_t least;
  std::int64_t most;
};

// Reads the members of a JSON object. It keeps the first fault and returns harmless values after it, so a caller
// reads everything and then asks `finish`. Null counts as absent.
class Fields {
 public:
  explicit Fields(const json::Value& object, std::string path = {});

  // Not empty, and with no control characters.
  std::optional<std::string> optional_text(std::string_view name, std::size_t max_size = kMaxNameSize);
  std::optional<std::int64_t> optional_integer(std::string_view name, Range range);
  std::optional<bool> optional_boolean(std::string_view name);
  std::optional<Instant> optional_time(std::string_view name);
  const json::Value* optional_value(std::string_view name);

  std::string text(std::string_view name, std::size_t max_size = kMaxNameSize);
  std::int64_t integer(std::string_view name, Range range);
  template <Named Enum>
  Enum choice(std::string_view name) {
    const auto chosen = from_name<Enum>(text(name));
    if (!chosen) reject(name, "must be " + choices<Enum>());
    return chosen.value_or(Enum{});
  }
  // An array of one to `most` objects.
  void each_object(std::string_view name, std::size_t most, const std::function<void(Fields&)>& read);

  void reject(std::string_view name, std::string_view why);

  // The first fault. A member that nobody read is one, so that a misspelt field cannot pass.
  Result<void> finish();
  // For messages from others, who may add members at any time.
  Result<void> finish_ignoring_others() const;

 private:
  const json::Value& object_;
  std::string path_;
  std::vector<const json::Value*> read_;
  std::string fault_;
};

}  // namespace orderonce
