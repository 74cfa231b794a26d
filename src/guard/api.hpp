#pragma once

#include "guard/once.hpp"

namespace orderonce::guard {

constexpr std::size_t kMaxBodySize = 1 << 20;
constexpr std::size_t kMaxFileSize = 256 << 20;
constexpr std::string_view kSessionHeader = "X-Console-Token";

// Where features declare their routes. Each request passes through: authentication, the rights of its role, the
// size limit, the rate limits, and for a write the guard of its key. Routes under /v1 are on both listeners, and all
// others on the admin listener alone.
class Api {
 public:
  Api(const Guard& guard, const http::Authenticator& authenticator, http::Router& public_routes,
      http::Router& admin_routes)
      : guard_(guard), authenticator_(authenticator), public_routes_(public_routes), admin_routes_(admin_routes) {}

  // A route that takes no key: it changes nothing, or is a notice, which the callback log guards.
  void serve(std::string_view pattern, http::Role least, http::Handler handler, std::size_t max_body = kMaxBodySize);
  // A route that is answered from one moment of the database, on a thread of the readers' pool.
  using Reading = std::function<Result<http::Response>(store::Reader&, const http::Call&)>;
  void read(std::string_view pattern, http::Role least, Reading reading);
  // A route whose key takes effect once.
  void write(std::string_view pattern, http::Role least, KeyRule key_rule, WriteParser parse);

  // A request with `kSessionHeader` is then an operator's if `check` passes it, and only on the admin listener.
  using SessionCheck = std::function<Task<Result<void>>(const http::Headers&)>;
  void accept_sessions(SessionCheck check) { check_session_ = std::move(check); }

  const Guard& guard() const { return guard_; }
  const http::Authenticator& authenticator() const { return authenticator_; }

 private:
  struct Entrance {
    http::Role least;
    std::size_t max_body;
    http::Handler handler;
  };

  void add(std::string_view pattern, Entrance entrance);
  Task<Result<http::Response>> enter(const Entrance& entrance, http::Call& call) const;
  Task<Result<void>> admit(const Entrance& entrance, http::Call& call) const;
  Task<Result<http::Response>> serve_limited(const http::Handler& handler, http::Call& call) const;

  const Guard& guard_;
  const http::Authenticator& authenticator_;
  http::Router& public_routes_;
  http::Router& admin_routes_;
  SessionCheck check_session_;
};

}  // namespace orderonce::guard
