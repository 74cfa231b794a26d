#include "channels/link.hpp"

#include <fmt/core.h>

#include "core/log.hpp"

namespace orderonce::channels {
namespace {

constexpr int kFailuresToOpen = 5;
constexpr Millis kProbePause = 2s;

metrics::Counter& calls(const std::string& channel, const std::string& outcome) {
  return metrics::counter("orderonce_channel_calls_total", "Calls to payment channels",
                          {{"channel", channel}, {"outcome", outcome}});
}

}  // namespace

LinkSettings LinkSettings::read(Settings& settings, std::string_view usual_base_url) {
  LinkSettings link{.base_url = settings.text("base_url", usual_base_url),
                    .ca_file = settings.text("ca_file", ""),
                    .timeout = settings.duration("timeout", 8s),
                    .notify_url = settings.text("notify_url")};
  const auto url = http::Url::parse(link.base_url);
  // Refusals come unsigned, so only TLS vouches for them.
  if (!url || !url->is_https || url->target.contains('?'))
    settings.reject("base_url", "must be an https URL with no query");
  link.url = *url;
  const auto notified = http::Url::parse(link.notify_url);
  if (!notified || !notified->is_https || notified->target == "/" || notified->target.contains('?')) {
    settings.reject("notify_url", "must be the public https URL of this channel's callback route, with no query");
  }
  return link;
}

Link::Link(std::string channel, const LinkSettings& settings)
    : channel_(std::move(channel)),
      timeout_(settings.timeout),
      client_({.url = settings.url, .ca_file = settings.ca_file, .connect_timeout = settings.timeout}),
      breaker_(kFailuresToOpen, kProbePause),
      answered_(calls(channel_, "answered")),
      failed_(calls(channel_, "failed")),
      held_back_(calls(channel_, "held_back")) {}

Task<Result<http::Response>> Link::send(http::Request request) {
  if (!breaker_.allows()) {
    held_back_.Increment();
    co_return fail(Code::unavailable, channel_ + " keeps failing, and is being left alone for a moment");
  }
  request.headers.add("User-Agent", "orderonce");
  auto response = co_await client_.send(std::move(request), timeout_);
  if (response && response->status < 500) {
    answered_.Increment();
    if (breaker_.succeeded()) log::info("channel_back", {{"channel", channel_}});
    co_return std::move(*response);
  }
  failed_.Increment();
  if (breaker_.failed()) log::error("channel_down", {{"channel", channel_}});
  co_return unavailable(response ? fmt::format("status {}", response->status) : response.error().cause);
}

std::unexpected<Error> Link::unavailable(std::string_view cause) const {
  log::warning("channel_failed", {{"channel", channel_}, {"cause", cause}});
  return fail(Code::unavailable, fmt::format("{} gave no usable answer: {}", channel_, cause));
}

std::unexpected<Error> Link::refused(const Answer& answer) const {
  log::warning("channel_refused", {{"channel", channel_}, {"cause", answer.cause()}});
  return fail(Code::channel_refused, fmt::format("{} answered {}", channel_, answer.cause()));
}

std::string text_in(const json::Value& object, std::string_view member) {
  const json::Value* value = object.find(member);
  return value != nullptr && value->type != json::Value::Type::null ? value->text : "";
}

}  // namespace orderonce::channels
