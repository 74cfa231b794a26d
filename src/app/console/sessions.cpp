#include "app/console/sessions.hpp"

#include <fmt/core.h>

#include "core/encoding.hpp"
#include "core/json_writer.hpp"
#include "core/log.hpp"
#include "core/text.hpp"

namespace orderonce::console {
namespace {

constexpr std::int64_t kMaxFailedLogins = 10;
constexpr std::chrono::seconds kFailedLoginWindow = 1min;
constexpr std::size_t kMaxLoginKeySize = 4096;
constexpr std::size_t kHalfSize = 24;

struct Session {
  static constexpr store::TableSpec kTable{"console_sessions"};

  Id id = 0;
  // Both halves, signed with the admin key of the login. So the session ends when that key does.
  store::Blob proof;

  store::Key key() const { return id; }
  void columns(store::Columns& column) { column.fixed("id", id).fixed("proof", proof); }
};

// A name for each session, so that two consoles on one host do not replace each other's cookie.
std::string cookie_name(Id session) { return "orderonce_console_" + format_id(session); }

std::string session_cookie(const http::Headers& request, Id session, std::string_view value, Millis life) {
  const bool is_over_https =
      request.find("X-Forwarded-Proto") == "https" || request.find("Origin").value_or("").starts_with("https:");
  return fmt::format("{}={}; Path=/; Max-Age={}; HttpOnly; SameSite=Strict{}", cookie_name(session), value,
                     std::chrono::ceil<std::chrono::seconds>(life).count(), is_over_https ? "; Secure" : "");
}

// Zero if the token names none.
Id session_named_in(std::string_view token) { return parse_id(take_until(token, '.')).value_or(0); }

std::string both_halves(std::string_view token, std::string_view cookie) {
  std::string text = "console session";
  append_part(text, token);
  append_part(text, cookie);
  return text;
}

}  // namespace

void Sessions::install(guard::Api& api, store::Jobs& jobs) const {
  api.accept_sessions([this](const http::Headers& headers) { return check_session(headers); });
  api.serve("POST /admin/v1/login", http::Role::anyone, [this](http::Call& call) { return log_in(call); });
  api.serve("POST /admin/v1/logout", http::Role::admin, [this](http::Call& call) { return log_out(call); });
  jobs.retire_after<Session>(life_);
}

Task<Result<http::Response>> Sessions::log_in(http::Call& call) const {
  const auto body = json::parse(call.request.body, 10);
  if (!body) co_return fail(body);
  Fields fields(*body);
  const std::string key = fields.text("admin_key", kMaxLoginKeySize);
  if (auto read = fields.finish(); !read) co_return fail(read);
  if (auto checked = co_await check_key(call, key); !checked) co_return fail(checked);

  const Id id = new_id();
  const std::string token = fmt::format("{}.{}", format_id(id), to_hex(random_bytes(kHalfSize)));
  const std::string cookie = to_hex(random_bytes(kHalfSize));
  const Session session{id, {Mac(key).sign(both_halves(token, cookie))}};
  const auto stored = co_await guard_.store.write([&](store::Batch& batch) -> Result<void> {
    if (batch.find<Session>(id) == nullptr) batch.insert(session);
    return {};
  });
  if (!stored) co_return fail(stored);

  http::Response response = http::json_response(
      201, json::object().field("token", token).field("expires_at", time_of(id) + life_).end_object().take());
  response.headers.add("Set-Cookie", session_cookie(call.request.headers, id, cookie, life_));
  co_return response;
}

// The try is counted before the key is looked at, and forgiven if it was right. So a wave of guesses learns nothing.
Task<Result<void>> Sessions::check_key(http::Call& call, std::string_view given) const {
  const std::string address = guard_.address_of(call.exchange);
  std::vector<guard::Gate::Tally> tries{{"login " + address, 1}};
  if ((co_await guard_.gate.count(tries, kFailedLoginWindow)).front() > kMaxFailedLogins) {
    co_return std::unexpected(Error{.code = Code::rate_limited,
                                    .detail = "too many wrong keys from this address; wait a minute",
                                    .retry_after = kFailedLoginWindow});
  }
  if (!admin_key_.matches(given)) {
    log::warning("login_refused", {{"address", address}});
    co_return fail(Code::unauthorized, "that is not the admin key");
  }
  tries.front().count = -1;
  co_await guard_.gate.count(tries, kFailedLoginWindow);
  log::info("login", {{"address", address}});
  co_return {};
}

Task<Result<http::Response>> Sessions::log_out(const http::Call& call) const {
  const Id id = session_named_in(call.request.headers.find(guard::kSessionHeader).value_or(""));
  const auto ended = co_await guard_.store.write([id](store::Batch& batch) -> Result<void> {
    if (const auto* session = batch.find<Session>(id)) batch.erase(*session);
    return {};
  });
  if (!ended) co_return fail(ended);
  http::Response response = http::json_response(200, R"({"status":"ok"})");
  response.headers.add("Set-Cookie", session_cookie(call.request.headers, id, "", 0ms));
  co_return response;
}

Task<Result<void>> Sessions::check_session(const http::Headers& headers) const {
  const std::string_view token = headers.find(guard::kSessionHeader).value_or("");
  const Id id = session_named_in(token);
  if (const auto cookie = headers.cookie(cookie_name(id)); cookie && now() < time_of(id) + life_) {
    const auto session = co_await guard_.store.read(
        [id](store::Reader& reader) -> Result<std::optional<Session>> { return reader.find<Session>(id); },
        Priority::request);
    if (!session) co_return fail(session);
    const std::string halves = both_halves(token, *cookie);
    if (*session && admin_key_.any([&](const Secret::Value& key) {
          return secrets_equal(key.mac.sign(halves), (*session)->proof.bytes);
        })) {
      co_return {};
    }
  }
  co_return fail(Code::unauthorized, "the session has ended; log in again");
}

}  // namespace orderonce::console
