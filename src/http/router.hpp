#pragma once

#include <deque>

#include "core/metrics.hpp"
#include "http/auth.hpp"
#include "http/cors.hpp"
#include "http/exchange.hpp"

namespace orderonce::http {

// "POST /v1/orders/{order_no}/cancel". A name in braces stands for one segment.
class Pattern {
 public:
  static std::optional<Pattern> parse(std::string_view text);

  const std::string& text() const { return text_; }
  const std::string& method() const { return method_; }
  // For a path in decoded segments, those that stand where the braces are.
  std::optional<std::vector<std::string>> match(std::span<const std::string> segments) const;
  // Whether it matches all that the other does.
  bool covers(const Pattern& other) const { return method_ == other.method_ && match(other.segments_); }

 private:
  std::string text_;
  std::string method_;
  std::vector<std::string> segments_;
};

metrics::Histogram& latency_of(std::string_view route);

// A request that has found its route.
struct Call {
  Exchange& exchange;
  Request& request;
  const Pattern& route;
  std::vector<std::string> path_values;
  Parameters query;
  bool is_on_admin_listener = false;
  Caller caller;  // set by the stage that authenticates
};

using Handler = std::function<Task<Result<Response>>(Call&)>;

// The routes of one listener. It turns errors into problem replies, and times each route.
class Router {
 public:
  explicit Router(bool is_admin) : is_admin_(is_admin) {}

  void add(std::string_view pattern, Handler handler);
  // Pages on these origins may call its routes.
  void share_with(Origins origins) { origins_ = std::move(origins); }
  Task<> serve(Exchange& exchange) const;

 private:
  struct Route {
    Pattern pattern;
    Handler handler;
    metrics::Histogram& latency;
  };

  bool is_admin_;
  Origins origins_;
  std::deque<Route> routes_;
};

}  // namespace orderonce::http
