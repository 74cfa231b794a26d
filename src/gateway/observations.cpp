#include "gateway/observations.hpp"

#include <fmt/core.h>

#include "core/json_writer.hpp"
#include "core/log.hpp"

namespace orderonce::gateway {
namespace {

void write_observation(json::Writer& out, const Observation& row) {
  out.field("route", row.route)
      .field("outcome", row.outcome)
      .field("would_stop", row.outcome != Observations::kForwarded)
      .field("count", row.times)
      .field("first_at", row.first_at)
      .field("last_at", row.last_at)
      .field_or_null("last_caller", row.last_caller)
      .field_or_null("last_key", row.last_key);
}

Result<http::Response> report(store::Reader& reader, const http::Call& /*call*/) {
  json::Writer out = json::object();
  out.objects("data", reader.select<Observation>("times > 0 ORDER BY route, outcome"), write_observation);
  return http::json_response(200, out.field("next_cursor", std::nullopt).end_object().take());
}

void add_to_stored(store::Batch& batch, const Observation& counted, Id write_id) {
  const auto* stored = batch.find<Observation>(counted.key());
  if (stored != nullptr && stored->written_by == write_id) return;
  Observation sum = counted;
  sum.written_by = write_id;
  if (stored == nullptr) {
    batch.insert(std::move(sum));
    return;
  }
  sum.times += stored->times;
  sum.first_at = std::min(sum.first_at, stored->first_at);
  batch.edit(*stored) = std::move(sum);
}

}  // namespace

void Observation::columns(store::Columns& column) {
  column.fixed("digest", digest)
      .fixed("route", route)
      .fixed("outcome", outcome)
      .changing("first_at", first_at)
      .changing("times", times)
      .changing("last_at", last_at)
      .changing("last_caller", last_caller)
      .changing("last_key", last_key)
      .changing("written_by", written_by);
}

Observations::Observations(guard::Api& api, store::Jobs& jobs) : store_(api.guard().store) {
  api.read("GET /admin/v1/observations", http::Role::admin, report);
  jobs.on_every_node("write observations", 500ms, [this] { return flush(); });
}

void Observations::count(std::string_view route, std::string_view outcome, const Record& request) {
  if (outcome != kForwarded) {
    log::info("would_stop",
              {{"route", route}, {"user_id", request.caller}, {"key", request.sent_key}, {"outcome", outcome}});
  }
  const std::string name = fmt::format("{} {}", outcome, route);
  const std::scoped_lock lock(mutex_);
  Observation& row = current_[name];
  if (row.times == 0) row = {{sha256(name)}, std::string(route), std::string(outcome), now()};
  ++row.times;
  row.last_at = now();
  row.last_caller = request.caller;
  row.last_key = request.sent_key;
}

Task<Result<bool>> Observations::flush() {
  if (unwritten_.empty()) {
    const std::scoped_lock lock(mutex_);
    unwritten_.swap(current_);
    write_id_ = new_id();
  }
  if (unwritten_.empty()) co_return false;
  auto written = co_await store_.write([&](store::Batch& batch) -> Result<bool> {
    for (const auto& [name, counted] : unwritten_) add_to_stored(batch, counted, write_id_);
    return false;
  });
  if (written) unwritten_.clear();
  co_return written;
}

}  // namespace orderonce::gateway
