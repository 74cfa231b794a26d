#include "http/problem.hpp"

#include <charconv>

#include "core/json_writer.hpp"
#include "core/metrics.hpp"
#include "core/text.hpp"

namespace orderonce::http {
namespace {

const std::map<Code, metrics::Counter*>& failure_counts() {
  static const auto counts = [] {
    std::map<Code, metrics::Counter*> all;
    for (const Code code : {Code::internal, Code::unavailable, Code::upstream_unavailable}) {
      all[code] = &metrics::counter("orderonce_failures_total", "Requests that could not be served",
                                    {{"code", std::string(facts_of(code).name)}});
    }
    return all;
  }();
  return counts;
}

}  // namespace

void export_failure_counts() { failure_counts(); }

bool prefers_chinese(const Headers& request_headers) {
  bool is_chinese = false;
  double best = 0;
  for (std::string_view choice : split(request_headers.find("Accept-Language").value_or(""), ',')) {
    const std::string language = to_lower(trim(take_until(choice, ';')).substr(0, 2));
    take_until(choice, '=');
    double weight = 1;
    std::from_chars(choice.begin(), choice.end(), weight);
    if ((language == "zh" || language == "en") && weight > best) {
      best = weight;
      is_chinese = language == "zh";
    }
  }
  return is_chinese;
}

Response problem(const Error& error, const Headers& request_headers, std::optional<int> status) {
  const CodeFacts& facts = facts_of(error.code);
  if (const auto count = failure_counts().find(error.code); count != failure_counts().end()) count->second->Increment();
  json::Writer body = json::object();
  body.field("type", "urn:orderonce:problem:" + std::string(facts.name))
      .field("title", prefers_chinese(request_headers) ? facts.chinese_title : facts.english_title)
      .field("status", status.value_or(facts.status))
      .field("code", facts.name)
      .field("detail", error.detail);
  if (!error.order_no.empty()) body.field("order_no", error.order_no);

  Response response =
      typed_response(status.value_or(facts.status), "application/problem+json", body.end_object().take());
  if (error.code == Code::rate_limited || error.code == Code::unavailable || error.code == Code::in_progress ||
      error.code == Code::upstream_unavailable) {
    response.headers.add("Retry-After", std::to_string(error.retry_after.count()));
  }
  if (error.code == Code::unauthorized) response.headers.add("WWW-Authenticate", "Bearer");
  return response;
}

}  // namespace orderonce::http
