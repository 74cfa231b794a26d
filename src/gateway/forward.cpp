#include "gateway/forward.hpp"

#include <fmt/core.h>

#include "gateway/content.hpp"
#include "gateway/path.hpp"
#include "gateway/relay.hpp"

namespace orderonce::gateway {

Task<State> Forward::run(const Keeper::Lease& lease) {
  const bool is_read_by_rule = route_.retry_when || route_.success_when;
  const std::string wire =
      gateway_.upstream.opening_for(exchange_, is_read_by_rule ? Upstream::Manner::readable : Upstream::Manner::plain);
  auto connected = co_await gateway_.upstream.connect();
  if (!connected) failure_ = connected.error();
  // By now an operator may have released the key, and another request may have been sent under it.
  if (connected && !route_.is_observed && lease.has_lapsed()) {
    failure_ = {Code::unavailable, "the gateway stalled, and did not send the request; retry with the same key"};
  }
  if (failure_) co_return State::freed;

  backend_ = std::move(*connected);
  gateway_.guarded_forwards.Increment();
  const Tick deadline = tick() + gateway_.settings.timeout;
  // A backend that refuses a request may answer and close before it has read all of it.
  is_sent_ = (co_await backend_->stream->write(wire, gateway_.settings.timeout)).has_value();
  if (const auto read = co_await read_answer(deadline); !read) {
    failure_ = {Code::outcome_unknown, why_unanswered(read.error())};
    backend_.reset();
    co_return State::unknown;
  }
  if (is_whole_ && is_sent_) gateway_.upstream.release(std::move(backend_));
  co_return fate();
}

Task<http::Io<void>> Forward::read_answer(Tick deadline) {
  http::MessageReader& reader = backend_->reader;
  if (auto head = co_await read_final_head(reader, answer_, false, deadline); !head) co_return head;
  if (answer_.status < 200)
    co_return std::unexpected(http::IoError{http::IoError::Kind::malformed, "it switched protocols"});
  const auto& rule = route_.takes_notices() ? route_.success_when : route_.retry_when;
  if (route_.is_observed && !(rule && rule->reads_body())) co_return {};
  const std::size_t limit = gateway_.settings.max_answer;
  const std::uint64_t expected = reader.content_length().value_or(limit);
  while (!reader.is_done()) {
    if (expected > limit || answer_.body.size() > limit) co_return {};
    // Observing fails no answer for being slow, and waits for no room: it passes the rest on unread.
    if (route_.is_observed && tick() >= deadline) co_return {};
    // The rest waits in the backend's socket until there is room. If none comes, it is passed on without being kept.
    if (answer_.body.size() > Answers::kSmall) {
      if (!co_await share_.take(expected, route_.is_observed ? tick() : deadline)) co_return {};
    }
    const auto piece = co_await reader.read_some(route_.is_observed ? tick() + gateway_.settings.timeout : deadline);
    if (!piece) co_return std::unexpected(piece.error());
    answer_.body += *piece;
  }
  is_whole_ = answer_.body.size() <= limit;
  co_return {};
}

bool Forward::says_not_now() const {
  switch (answer_.status) {
    case 401:
    case 403:
    case 408:
    case 425:
    case 429: return true;
    // The backend may know this path only in another spelling, which shares the key.
    case 404:
    case 405: return !is_plainly_spelled(exchange_.request().path());
    case 503: return answer_.headers.find("Retry-After").has_value();
    case 307:
    case 308: {
      // To another spelling of this path, such as with a slash at its end. Replaying that would loop for ever.
      const http::Request next{.target = without_origin(answer_.headers.find("Location").value_or(""))};
      return next.target.starts_with('/') && segments_of(next.path()) == segments_of(exchange_.request().path());
    }
    default: return false;
  }
}

bool Forward::meets(const AnswerRule& rule) const {
  return (is_whole_ || (route_.is_observed && !rule.reads_body())) && matches(rule, answer_);
}

State Forward::fate() const {
  if (route_.takes_notices()) {
    const bool is_fine = answer_.status < 300 || !route_.success_when->statuses.empty();
    return is_fine && meets(*route_.success_when) ? State::answered : State::freed;
  }
  if (says_not_now() || (route_.retry_when && meets(*route_.retry_when))) return State::freed;
  // A proxy between us and the backend has lost sight of the request.
  return answer_.status == 502 || answer_.status == 504 ? State::unknown : State::answered;
}

std::string Forward::cause() const {
  return failure_ ? failure_->detail : fmt::format("the backend answered {}", answer_.status);
}

Task<> Forward::reply() {
  if (failure_) {
    const bool was_sent = failure_->code == Code::outcome_unknown;
    co_await gateway_.refuse(exchange_, *failure_, was_sent ? std::optional(Gateway::kUnanswered) : std::nullopt);
  } else if (is_whole_) {
    co_await exchange_.respond(std::move(answer_));
  } else {
    const bool is_read =
        co_await stream_answer(exchange_, backend_->reader, std::move(answer_), gateway_.settings.timeout);
    if (is_read && is_sent_) gateway_.upstream.release(std::move(backend_));
  }
}

}  // namespace orderonce::gateway
