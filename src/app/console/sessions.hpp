#pragma once

#include "core/secret.hpp"
#include "guard/api.hpp"
#include "store/jobs.hpp"

namespace orderonce::console {

// An operator's login, kept in the database so that it holds on every node and a logout ends it.
//
// Its secret has two halves, and every request needs both. One is an HttpOnly cookie, out of any script's reach. The
// other is a header, which no other site can send. A cookie alone would not do even for reading: browsers give it to
// every port of the host, and so to the backend behind a gateway.
class Sessions {
 public:
  Sessions(const guard::Guard& guard, Secret admin_key, Millis life)
      : guard_(guard), admin_key_(std::move(admin_key)), life_(life) {}

  // Adds the routes that log in and out, and lets sessions into the admin listener's other routes.
  void install(guard::Api& api, store::Jobs& jobs) const;

 private:
  Task<Result<http::Response>> log_in(http::Call& call) const;
  Task<Result<http::Response>> log_out(const http::Call& call) const;
  Task<Result<void>> check_key(http::Call& call, std::string_view given) const;
  Task<Result<void>> check_session(const http::Headers& headers) const;

  const guard::Guard& guard_;
  Secret admin_key_;
  Millis life_;
};

}  // namespace orderonce::console
