#include "http/router.hpp"

#include "core/encoding.hpp"
#include "core/text.hpp"
#include "http/problem.hpp"

namespace orderonce::http {
namespace {

bool is_placeholder(std::string_view segment) { return segment.starts_with('{') && segment.ends_with('}'); }

std::vector<std::string> decoded_segments(std::string_view path) {
  std::vector<std::string> segments;
  segments.reserve(static_cast<std::size_t>(std::ranges::count(path, '/')));
  take_until(path, '/');
  while (!path.empty()) segments.push_back(percent_decode(take_until(path, '/')));
  return segments;
}

}  // namespace

std::optional<Pattern> Pattern::parse(std::string_view text) {
  Pattern pattern;
  pattern.text_ = text;
  pattern.method_ = take_until(text, ' ');
  text = trim(text);
  if (pattern.method_.empty() || !text.starts_with('/') || text.contains(' ') || text.contains('?'))
    return std::nullopt;
  pattern.segments_ = decoded_segments(text);
  return pattern;
}

std::optional<std::vector<std::string>> Pattern::match(std::span<const std::string> segments) const {
  if (segments.size() != segments_.size()) return std::nullopt;
  std::vector<std::string> values;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    if (is_placeholder(segments_[i]) && !segments[i].empty()) {
      values.push_back(segments[i]);
    } else if (segments_[i] != segments[i]) {
      return std::nullopt;
    }
  }
  return values;
}

metrics::Histogram& latency_of(std::string_view route) {
  return metrics::latency("orderonce_request_seconds", "Time from a request's head to its reply",
                          {{"route", std::string(route)}});
}

void Router::add(std::string_view pattern, Handler handler) {
  auto parsed = Pattern::parse(pattern);
  if (!parsed) throw std::logic_error("a route is misspelt");
  routes_.push_back({std::move(*parsed), std::move(handler), latency_of(pattern)});
}

Task<> Router::serve(Exchange& exchange) const {
  const Tick start = tick();
  Request& request = exchange.request();
  const auto segments = decoded_segments(request.path());
  const std::string_view method = request.method == "HEAD" ? std::string_view("GET") : request.method;
  const bool is_shared = comes_from(origins_, request.headers);
  for (const Route& route : routes_) {
    auto values = route.pattern.method() == method ? route.pattern.match(segments) : std::nullopt;
    if (!values) continue;
    Call call{exchange, request, route.pattern, std::move(*values), Parameters(request.query()), is_admin_};
    auto response = co_await route.handler(call);
    route.latency.Observe(std::chrono::duration<double>(tick() - start).count());
    // A handler that streams its reply has sent it already.
    if (exchange.has_responded()) co_return;
    if (!response) response = problem(response.error(), request.headers);
    if (is_shared) share_answer(request.headers, *response);
    co_await exchange.respond(std::move(*response));
    co_return;
  }
  std::string allowed;
  for (const Route& route : routes_) {
    if (route.pattern.match(segments)) allowed.append(allowed.empty() ? "" : ", ").append(route.pattern.method());
  }
  Response refusal = allowed.empty() ? problem({Code::not_found, "there is no such route"}, request.headers)
                                     : problem({Code::method_not_allowed, "use " + allowed}, request.headers);
  if (!allowed.empty()) refusal.headers.add("Allow", allowed);
  if (is_shared && is_preflight(request)) refusal = {.status = 204};
  if (is_shared) share_answer(request.headers, refusal);
  co_await exchange.respond(std::move(refusal));
}

}  // namespace orderonce::http
