#include "http/auth.hpp"

#include <fmt/core.h>

#include "core/encoding.hpp"
#include "core/fields.hpp"
#include "core/text.hpp"

namespace orderonce::http {
namespace {

constexpr std::string_view kGuestCookie = "orderonce_guest";
// The cookie is a guest's only way back to what they bought. Browsers keep none for longer.
constexpr std::chrono::seconds kGuestCookieLife = 24h * 400;

Result<Caller> acting_for_buyer(Role role, const Headers& headers) {
  const auto buyers = headers.find_all("X-User-Id");
  if (buyers.empty()) return Caller{.role = role};
  if (buyers.size() > 1) return fail(Code::invalid_request, "X-User-Id is given twice");
  // An empty one is refused too: it would otherwise open every buyer's orders.
  if (auto checked = check_name("X-User-Id", buyers.front()); !checked) return fail(checked);
  return Caller{.role = role, .user_id = std::string(buyers.front())};
}

}  // namespace

Authenticator::Authenticator(Credentials credentials, const MasterKey& master)
    : credentials_(std::move(credentials)), guest_mac_(master.mac("guest cookie")) {
  if (credentials_.jwt_secret.is_set())
    logins_ = JwtVerifier::with_secret(credentials_.jwt_secret).for_audience(credentials_.jwt_audience);
}

Result<Caller> Authenticator::identify(const Headers& headers, bool is_on_admin_listener) const {
  const auto bearer = headers.bearer();
  if (!bearer) return identify_guest(headers);
  if (credentials_.api_key.matches(*bearer)) return acting_for_buyer(Role::merchant, headers);
  if (is_on_admin_listener && credentials_.admin_key.matches(*bearer)) {
    return acting_for_buyer(Role::admin, headers);
  }
  if (!logins_) return fail(Code::unauthorized, "the bearer token is not a known key");
  auto subject = logins_->claim(*bearer, "sub");
  if (!subject) return fail(subject);
  if (auto checked = check_name("the JWT's sub", *subject); !checked)
    return fail(Code::unauthorized, checked.error().detail);
  return Caller{.role = Role::buyer, .user_id = std::move(*subject)};
}

Result<Caller> Authenticator::identify_guest(const Headers& headers) const {
  std::string_view signature = headers.cookie(kGuestCookie).value_or("");
  const std::string_view user_id = take_until(signature, '.');
  if (!allows_guests() || !secrets_equal(signature, guest_signature(user_id))) {
    return fail(Code::unauthorized, "send Authorization: Bearer, with a key or a JWT");
  }
  return Caller{.role = Role::buyer, .user_id = std::string(user_id), .is_guest = true};
}

std::string Authenticator::new_guest_id() { return "guest-" + to_hex(random_bytes(12)); }

std::string Authenticator::guest_signature(std::string_view user_id) const {
  return to_hex(guest_mac_.digest(user_id));
}

std::string Authenticator::guest_cookie(std::string_view user_id, bool is_over_https) const {
  // SameSite keeps other sites from ordering or cancelling in the guest's name.
  return fmt::format("{}={}.{}; Path=/; Max-Age={}; HttpOnly; SameSite=Lax{}", kGuestCookie, user_id,
                     guest_signature(user_id), kGuestCookieLife.count(), is_over_https ? "; Secure" : "");
}

}  // namespace orderonce::http
