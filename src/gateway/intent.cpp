#include "gateway/intent.hpp"

#include <fmt/core.h>

#include "core/encoding.hpp"
#include "core/text.hpp"
#include "gateway/content.hpp"
#include "guard/once.hpp"

namespace orderonce::gateway {
namespace {

// A larger body is read on a worker, so that the loop goes on serving.
constexpr std::size_t kQuickBody = 16 << 10;
constexpr std::size_t kShownPathSize = 400;

// All beside the fields that decides which handler gets a notice, and how it reads the body. A forger could otherwise
// win a success from another handler or another reading, and have it replayed to the real notice.
void append_envelope(std::string& notice, const http::Request& request) {
  append_part(notice, request.path());
  for (const std::string_view line : request.headers.find_all("Content-Type")) {
    const http::MediaType type = http::media_type_of({{"Content-Type", std::string(line)}});
    append_part(notice, type.name);
    append_part(notice, type.charset);
  }
  notice += ';';
  for (const std::string_view coding : request.headers.find_all("Content-Encoding")) append_part(notice, coding);
  notice += ';';
}

}  // namespace

Task<Result<bool>> Intent::read() {
  const bool has_own_key = route_.key != KeyMode::content && !route_.takes_notices();
  const bool is_key_in_content = has_own_key && route_.key_field;
  if (!route_.takes_notices() && !is_key_in_content) {
    if (auto key = read_key({}); !key) co_return fail(key);
    if (has_own_key && record.sent_key.empty() && route_.same_when.empty()) co_return false;
  }
  // Where it is sure to be needed, a missing caller is told before the body is read.
  const bool is_surely_guarded = !record.sent_key.empty() || route_.key == KeyMode::content;
  if (auto caller = is_surely_guarded ? read_caller() : Result<void>(); !caller) co_return fail(caller);

  auto meant = co_await read_meaning();
  if (!meant) co_return fail(meant);
  if (auto key = is_key_in_content ? read_key(meant->keys) : Result<void>(); !key) co_return fail(key);
  if (route_.takes_notices()) {
    if (!meant->notice) co_return false;
    record.scoped_key.bytes = digest_in_scope("notice", *meant->notice);
  } else {
    if (has_own_key && record.sent_key.empty() && !meant->purchase) co_return false;
    if (auto caller = is_surely_guarded ? Result<void>() : read_caller(); !caller) co_return fail(caller);
    take_digests(std::move(*meant));
  }
  std::string_view path = request_.path();
  path = path.substr(0, std::min(path.find(';'), kShownPathSize));  // a session id may follow
  record.request.append(request_.method).append(" ").append(path);
  record.owner = static_cast<std::int64_t>(random_number() >> 1);
  record.if_unanswered = route_.takes_notices() || route_.is_observed ? State::freed : State::unknown;
  co_return true;
}

void Intent::take_digests(Meaning meant) {
  record.content.bytes = std::move(meant.content);
  if (meant.purchase) record.purchase.bytes = digest_in_scope("purchase", *meant.purchase);
  if (route_.key == KeyMode::content) {
    record.scoped_key.bytes = digest_in_scope("content", record.content.bytes);
    if (!record.sent_key.empty()) alias.bytes = digest_in_scope("alias", record.sent_key);
  } else {
    // With no key, only `same_when` can tell that it is a repeat.
    record.scoped_key.bytes = digest_in_scope("key", record.sent_key.empty() ? random_bytes(16) : record.sent_key);
  }
}

// A route that names its own places takes the key from those alone.
Result<void> Intent::read_key(const std::vector<std::string>& in_content) {
  std::vector<std::string_view> written;
  if (route_.key_header) written = request_.headers.find_all(*route_.key_header);
  written.insert(written.end(), in_content.begin(), in_content.end());
  auto key = route_.key_header || route_.key_field
                 ? guard::agreed_key(written)
                 : guard::find_key(request_.headers, http::Parameters(request_.query()));
  if (!key) return fail(key);
  record.sent_key = std::move(*key).value_or("");
  if (!record.sent_key.empty() || route_.key == KeyMode::optional || route_.key == KeyMode::content) return {};
  if (route_.key_header) return fail(Code::key_missing, fmt::format("send a key in the {} header", *route_.key_header));
  if (route_.key_field) return fail(Code::key_missing, "send a key at " + route_.key_field->text);
  return std::unexpected(guard::key_missing());
}

Result<void> Intent::read_caller() {
  auto caller = gateway_.callers.identify(request_.headers);
  if (!caller) return fail(caller);
  record.caller = std::move(*caller);
  if (guard::Tokens::is_token(record.sent_key)) {
    const auto expiry = gateway_.guard.tokens.verify(record.sent_key, record.caller);
    if (!expiry) return fail(expiry);
    token_expiry = *expiry;
  } else if (route_.key == KeyMode::token) {
    return fail(Code::key_invalid, "this route's key must be a token from POST /.orderonce/tokens");
  }
  return {};
}

Task<Result<Intent::Meaning>> Intent::read_meaning() {
  if (auto body = co_await exchange_.read_body(gateway_.settings.max_body); !body) co_return fail(body);
  if (request_.body.size() <= kQuickBody && !request_.headers.find("Content-Encoding")) co_return meaning();
  Meaning meant;
  if (auto done = co_await gateway_.guard.workers.run([&] { meant = meaning(); }); !done) co_return fail(done);
  co_return meant;
}

Intent::Meaning Intent::meaning() const {
  Content content(request_, route_.takes_notices() ? Content::Reading::as_declared : Content::Reading::lenient);
  Meaning meant;
  if (route_.key_field) {
    for (const json::Value* value : content.at(*route_.key_field)) {
      // A form sends an empty field where it has no value. An object or array has no text, and is refused.
      const bool is_absent =
          value->type == json::Value::Type::null || (value->type == json::Value::Type::string && value->text.empty());
      if (!is_absent) meant.keys.push_back(value->text);
    }
  }
  if (!route_.same_when.empty()) meant.purchase = content.values_at(route_.same_when);
  if (route_.takes_notices()) meant.notice = content.values_at(route_.key_fields);
  for (const Pointer& pointer : route_.ignore) content.leave_out(pointer);

  if (meant.notice) {
    append_envelope(*meant.notice, request_);
    // Backends often merge the query and the form. A forger could otherwise name another's transaction in the one, and
    // win a success with a real notice of their own in the other.
    if (std::ranges::none_of(route_.key_fields, &Pointer::is_in_query))
      append_part(*meant.notice, content.query_text());
    if (std::ranges::all_of(route_.key_fields, &Pointer::is_in_query)) append_part(*meant.notice, content.body_text());
  } else {
    meant.content = gateway_.guard.fingerprints.digest(content.query_text().append(content.body_text()));
  }
  return meant;
}

// What was only observed kept no answer, so it must not be met once the route is guarded.
std::string Intent::digest_in_scope(std::string_view kind, std::string_view text) const {
  constexpr std::size_t kUsualSize = 192;
  std::string scope;
  scope.reserve(kUsualSize);
  scope.append(route_.is_observed ? "observed " : "gateway ").append(kind).append(" ");
  append_part(scope, record.caller);
  append_part(scope, request_.method);
  for (const std::string& segment : path_) append_part(scope, segment);
  append_part(scope, text);
  return gateway_.guard.fingerprints.digest(scope);
}

}  // namespace orderonce::gateway
