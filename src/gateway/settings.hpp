#pragma once

#include <filesystem>

#include "core/settings.hpp"
#include "http/client.hpp"
#include "http/router.hpp"

namespace orderonce::gateway {

// Where in a request its caller is named.
struct CallerSource {
  enum class Kind : std::uint8_t { none, header, cookie, jwt };

  Kind kind = Kind::none;
  std::string name;
  std::string text;  // as it was set
};

// A JSON pointer into a body, or "?name" for a parameter of the query.
struct Pointer {
  bool is_in_query = false;
  std::vector<std::string> steps;
  std::string text;  // as it was set

  static std::optional<Pointer> parse(std::string_view text);
};

// Picks out some of the backend's answers. Each part that is set must hold.
struct AnswerRule {
  std::vector<std::int64_t> statuses;
  std::optional<std::string> body;
  std::optional<Pointer> pointer;
  std::vector<std::string> values;

  bool reads_body() const { return body || pointer; }
};

enum class KeyMode : std::uint8_t { optional, required, token, content, fields };
constexpr auto names_of(KeyMode /*tag*/) { return names("optional", "required", "token", "content", "fields"); }

struct Route {
  std::optional<http::Pattern> pattern;  // none: the writes that no other route matches
  KeyMode key = KeyMode::optional;
  std::optional<std::string> key_header;
  std::optional<Pointer> key_field;
  std::vector<Pointer> key_fields;
  Millis window = 10s;
  std::vector<Pointer> same_when;
  std::vector<Pointer> ignore;
  std::optional<AnswerRule> retry_when;
  std::optional<AnswerRule> success_when;
  bool is_observed = false;

  std::string_view name() const { return pattern ? std::string_view(pattern->text()) : "*"; }
  // A payment channel's notice, which has no caller and may be forged.
  bool takes_notices() const { return key == KeyMode::fields; }
};

struct GatewaySettings {
  // Only `orderonce gateway` needs these two.
  std::optional<http::Url> upstream;
  std::optional<CallerSource> caller;
  std::optional<CallerSource> jwt_from;  // none: the bearer token
  std::filesystem::path jwt_public_key_file;
  std::string jwt_audience;  // the setting that the order service has too
  std::filesystem::path ca_file;
  bool preserves_host = true;
  std::vector<std::string> cors_origins;  // empty: any
  Millis timeout = 60s;
  Millis lease = 10s;
  Millis retention = 24h;
  std::size_t max_body = 1 << 20;
  std::size_t max_answer = 1 << 20;
  bool is_observed = false;  // for the routes that do not say
  // In the order of matching. The last has no pattern.
  std::vector<Route> routes;

  // An error about a setting such as gateway.route.3.key, with that route's name before it. Any other as it is.
  Fatal naming_route(const Fatal& error) const;

  // Relative file names start at `folder`.
  static GatewaySettings read(Settings settings, const std::filesystem::path& folder);
};

}  // namespace orderonce::gateway
