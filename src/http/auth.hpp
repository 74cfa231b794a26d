#pragma once

#include "core/crypto.hpp"
#include "core/names.hpp"
#include "core/result.hpp"
#include "http/jwt.hpp"
#include "http/message.hpp"

namespace orderonce::http {

// Each may do all that those before it may.
enum class Role : std::uint8_t { anyone, buyer, merchant, admin };
constexpr auto names_of(Role /*tag*/) { return names("anyone", "buyer", "merchant", "operator"); }

struct Caller {
  Role role = Role::anyone;
  std::string user_id;  // empty when a merchant or operator acts for no one buyer
  bool is_guest = false;
};

class Authenticator {
 public:
  struct Credentials {
    Secret api_key;
    Secret admin_key;
    Secret jwt_secret;
    std::string jwt_audience;
    bool allows_guests = false;
  };

  Authenticator(Credentials credentials, const MasterKey& master);

  Result<Caller> identify(const Headers& headers, bool is_on_admin_listener) const;

  bool allows_guests() const { return credentials_.allows_guests; }
  static std::string new_guest_id();
  // The value of a Set-Cookie header.
  std::string guest_cookie(std::string_view user_id, bool is_over_https) const;

 private:
  std::string guest_signature(std::string_view user_id) const;
  Result<Caller> identify_guest(const Headers& headers) const;

  Credentials credentials_;
  std::optional<JwtVerifier> logins_;
  Mac guest_mac_;
};

}  // namespace orderonce::http
