#include "gateway/settings.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "http/cors.hpp"

namespace orderonce::gateway {
namespace {

using Kind = CallerSource::Kind;

constexpr Range kBodySizes{1, 64 << 20};
// A kept answer must fit the smallest packet that MySQL servers commonly allow.
constexpr Range kAnswerSizes{1, 4 << 20};
constexpr Millis kShortestLease = 200ms;

bool is_header_name(std::string_view name) {
  return !name.empty() &&
         std::ranges::all_of(name, [](char byte) { return byte > ' ' && byte <= '~' && byte != ':' && byte != ';'; });
}

std::optional<CallerSource> read_source(Settings& settings, std::string_view name, bool may_be_anything) {
  const auto text = settings.optional_text(name);
  if (!text) return std::nullopt;
  std::string_view rest = *text;
  const std::string_view kind = take_until(rest, ':');
  const auto source = [&](Kind found) { return CallerSource{found, std::string(rest), *text}; };
  if (kind == "header" && is_header_name(rest)) return source(Kind::header);
  if (kind == "cookie" && is_header_name(rest)) return source(Kind::cookie);
  if (!may_be_anything) settings.reject(name, "must be header:NAME or cookie:NAME");
  if (kind == "jwt" && !rest.empty()) return source(Kind::jwt);
  if (*text != "none") settings.reject(name, "must be jwt:CLAIM, header:NAME, cookie:NAME or none");
  return source(Kind::none);
}

Pointer pointer_in(const Settings& settings, std::string_view name, std::string_view text) {
  auto pointer = Pointer::parse(text);
  if (!pointer) {
    settings.reject(name,
                    fmt::format("takes JSON pointers such as /order/id, or ?name for the query, not \"{}\"", text));
  }
  return std::move(*pointer);
}

std::optional<Pointer> read_pointer(Settings& settings, std::string_view name) {
  const auto text = settings.optional_text(name);
  return text ? std::optional(pointer_in(settings, name, *text)) : std::nullopt;
}

std::vector<Pointer> read_pointers(Settings& settings, std::string_view name) {
  std::vector<Pointer> pointers;
  for (const std::string& text : settings.list(name)) pointers.push_back(pointer_in(settings, name, text));
  return pointers;
}

std::optional<AnswerRule> read_rule(const Settings& route, std::string_view name) {
  Settings settings = route.table(name);
  AnswerRule rule{.body = settings.optional_text("body"),
                  .pointer = read_pointer(settings, "pointer"),
                  .values = settings.list("in")};
  for (const std::string& text : settings.list("status")) {
    rule.statuses.push_back(parse_integer(text).value_or(0));
    if (rule.statuses.back() < 200 || rule.statuses.back() > 599) settings.reject("status", "must list HTTP statuses");
  }
  if (!route.has(name)) return std::nullopt;
  if (rule.pointer.has_value() == rule.values.empty()) route.reject(name, "needs both pointer and in, or neither");
  if (rule.pointer && rule.pointer->is_in_query) settings.reject("pointer", "must point into the answer's JSON");
  if (!rule.pointer && !rule.body && rule.statuses.empty()) route.reject(name, "needs status, body, or pointer and in");
  return rule;
}

http::Pattern read_pattern(Settings& settings) {
  const auto pattern = http::Pattern::parse(settings.text("match"));
  if (!pattern)
    settings.reject("match", "must be a method and a path with no query, such as \"POST /orders/{id}/pay\"");
  constexpr auto kMethods = names("POST", "PUT", "PATCH", "DELETE", "GET");
  if (!std::ranges::contains(kMethods, pattern->method())) {
    settings.reject("match", "must begin with POST, PUT, PATCH, DELETE or GET");
  }
  // Each of these would never match, and so leave the route unguarded without a word.
  if (pattern->text().contains("//")) settings.reject("match", "must not have an empty segment");
  for (std::string_view segment : split(std::string_view(pattern->text()).substr(pattern->text().find('/')), '/')) {
    if (segment.starts_with('{') && segment.ends_with('}')) segment = segment.substr(1, segment.size() - 2);
    if (segment.find_first_of("{}*;") != std::string_view::npos || segment.starts_with(':') || segment == "." ||
        segment == "..") {
      settings.reject("match", "has only plain segments, and {name} for one whole segment");
    }
  }
  return *pattern;
}

void check_route(const Settings& settings, const Route& route, const GatewaySettings& gateway) {
  const auto require = [&](bool holds, std::string_view name, std::string_view why) {
    if (!holds) settings.reject(name, why);
  };
  const bool is_by_content = route.key == KeyMode::content;
  const bool is_sent_by_client = !is_by_content && !route.takes_notices();
  const bool has_callers = !gateway.caller || gateway.caller->kind != Kind::none;
  constexpr std::string_view kNeedsCaller = "cannot be combined with caller = \"none\": one buyer would block another";
  constexpr std::string_view kNoKey = "has no use with this kind of key, which the client does not send";
  constexpr std::string_view kForFields = "is required with key = \"fields\", and has no use without it";
  require(!is_by_content || route.pattern->method() == "POST", "key", "= \"content\" is for POST only");
  require(!is_by_content || has_callers, "key", fmt::format("= \"content\" {}", kNeedsCaller));
  require(route.same_when.empty() || has_callers, "same_when", kNeedsCaller);
  require(route.same_when.empty() || !route.takes_notices(), "same_when", "has no use with key = \"fields\"");
  require(!route.retry_when || !route.takes_notices(), "retry_when", "has no use with key = \"fields\"");
  require(!route.key_header || is_sent_by_client, "key_header", kNoKey);
  require(!route.key_field || is_sent_by_client, "key_field", kNoKey);
  require(!route.key_header || is_header_name(*route.key_header), "key_header", "must be the name of a header");
  require(route.key_fields.empty() != route.takes_notices(), "key_fields", kForFields);
  require(route.success_when.has_value() == route.takes_notices(), "success_when", kForFields);
  require(route.window <= gateway.retention || (!is_by_content && route.same_when.empty()), "window",
          "must not be longer than gateway.retention");
  for (const Route& earlier : gateway.routes) {
    require(!earlier.pattern->covers(*route.pattern), "match",
            fmt::format("is never reached, since \"{}\" comes first", earlier.name()));
  }
}

Fatal in_route(std::string_view name, const Fatal& error) {
  return Fatal{fmt::format("route \"{}\": {}", name, error.what())};
}

Route read_route(Settings& settings, const GatewaySettings& gateway) {
  const std::string name = settings.text("match");
  try {
    Route route{.pattern = read_pattern(settings),
                .key = settings.choice("key", KeyMode::optional),
                .key_header = settings.optional_text("key_header"),
                .key_field = read_pointer(settings, "key_field"),
                .key_fields = read_pointers(settings, "key_fields"),
                .window = settings.duration("window", Route().window),
                .same_when = read_pointers(settings, "same_when"),
                .ignore = read_pointers(settings, "ignore"),
                .retry_when = read_rule(settings, "retry_when"),
                .success_when = read_rule(settings, "success_when"),
                .is_observed = settings.boolean("observe", gateway.is_observed)};
    check_route(settings, route, gateway);
    return route;
  } catch (const Fatal& error) {
    throw in_route(name, error);
  }
}

std::optional<http::Url> read_upstream(Settings& settings) {
  const auto text = settings.optional_text("upstream");
  if (!text) return std::nullopt;
  auto url = http::Url::parse(*text);
  if (!url || url->target != "/") {
    settings.reject("upstream", "must be an http or https address with no path, such as http://127.0.0.1:9000");
  }
  return url;
}

}  // namespace

std::optional<Pointer> Pointer::parse(std::string_view text) {
  Pointer pointer{.is_in_query = text.starts_with('?'), .text = std::string(text)};
  if (text.size() < 2 || (!pointer.is_in_query && !text.starts_with('/'))) return std::nullopt;
  if (pointer.is_in_query) {
    pointer.steps.emplace_back(text.substr(1));
    return pointer;
  }
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '/') {
      pointer.steps.emplace_back();
    } else if (text[at] != '~') {
      pointer.steps.back() += text[at];
    } else if (text.substr(at, 2) == "~0" || text.substr(at, 2) == "~1") {
      pointer.steps.back() += text[++at] == '0' ? '~' : '/';
    } else {
      return std::nullopt;
    }
  }
  return pointer;
}

Fatal GatewaySettings::naming_route(const Fatal& error) const {
  for (std::size_t i = 0; i < routes.size(); ++i) {
    if (std::string_view(error.what()).contains(fmt::format("gateway.route.{}.", i)))
      return in_route(routes[i].name(), error);
  }
  return error;
}

GatewaySettings GatewaySettings::read(Settings settings, const std::filesystem::path& folder) {
  const auto file = [&](std::string_view name) {
    const auto text = settings.optional_text(name);
    return text ? folder / *text : std::filesystem::path();
  };
  const auto size = [&](std::string_view name, std::size_t fallback, Range range) {
    return static_cast<std::size_t>(settings.integer(name, static_cast<std::int64_t>(fallback), range));
  };
  GatewaySettings gateway{.upstream = read_upstream(settings),
                          .caller = read_source(settings, "caller", true),
                          .jwt_from = read_source(settings, "jwt_from", false),
                          .jwt_public_key_file = file("jwt_public_key_file"),
                          .ca_file = file("ca_file"),
                          .preserves_host = settings.boolean("preserve_host", true),
                          .cors_origins = http::read_origins(settings, "cors_origins")};
  gateway.timeout = settings.duration("timeout", gateway.timeout);
  gateway.lease = settings.duration("lease", gateway.lease, kShortestLease);
  gateway.retention = settings.duration("retention", gateway.retention);
  gateway.max_body = size("max_body", gateway.max_body, kBodySizes);
  gateway.max_answer = size("max_answer", gateway.max_answer, kAnswerSizes);
  gateway.is_observed = settings.boolean("observe", false);
  for (Settings& route : settings.tables("route")) gateway.routes.push_back(read_route(route, gateway));
  gateway.routes.push_back({.is_observed = gateway.is_observed});
  return gateway;
}

}  // namespace orderonce::gateway
