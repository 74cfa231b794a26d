#include <algorithm>

#include "events/routes.hpp"

namespace orderonce::events {
namespace {

using guard::ParsedWrite;
using guard::Reply;
using http::Role;

std::string_view status_of(const Receiver& receiver, const ReceiverSettings* settings) {
  if (settings == nullptr) return "removed";
  return receiver.health.failing_since ? "failing" : "ok";
}

http::Response list_receivers(store::Reader& reader, Configured configured) {
  json::Writer out = json::object();
  out.objects("data", read_receivers(reader), [&](json::Writer& entry, const Receiver& receiver) {
    const ReceiverSettings* settings = settings_of(receiver, configured);
    const Unsent unsent = count_unsent(reader, receiver);
    entry.field("name", receiver.name)
        .field("kind", receiver.kind)
        .field_or_null("host", settings != nullptr ? settings->host : "")
        .field("status", status_of(receiver, settings))
        .field("unsent", unsent.all.size)
        .field("retrying", unsent.retrying)
        .field("oldest_unsent_at", unsent.all.oldest)
        .field("last_sent_at", receiver.health.last_sent_at)
        .field("failing_since", receiver.health.failing_since)
        .field_or_null("last_error", receiver.health.last_error);
  });
  return http::json_response(200, out.field("next_cursor", std::nullopt).end_object().take());
}

Result<http::Response> list_retries(store::Reader& reader, const http::Call& call) {
  const auto page = http::Page::by_name(call.query);
  if (!page) return fail(page);
  const auto named = reader.select<Receiver>("name = ?", {call.path_values[0]});
  if (named.empty()) return std::unexpected(no_such_receiver());
  const std::string after = std::max(page->after, Retry::key_for(named.front().id, ""));
  const std::string end = Retry::key_for(named.front().id + 1, "");
  const auto retries =
      reader.select<Retry>("retry_key > ? AND retry_key < ? AND due_at IS NOT NULL ORDER BY retry_key LIMIT ?",
                           {after, end, page->rows_to_read()});
  return page->respond(retries, [](json::Writer& out, const Retry& retry) {
    retry.message.write(out.field("id", retry.message.id));
    write_retry_state(out, retry);
  });
}

// A write that is `change(Receiver&)` on the receiver in the path.
template <class Change>
ParsedWrite change_receiver(const std::string& name, Change change) {
  return guard::write_with([&name, change](store::Batch& batch) -> Result<Reply> {
    const auto named = batch.select<Receiver>("name = ?", {name});
    if (named.empty()) return std::unexpected(no_such_receiver());
    change(batch.edit(*named.front()));
    return Reply{.body = json::object().field("name", name).end_object().take()};
  });
}

ParsedWrite resend_since(http::Call& call, Fields& body) {
  const auto since = body.optional_time("since");
  if (!since) body.reject("since", "is required");
  // Clamped, since an id cannot hold every year.
  const Id position = first_id_at(std::clamp(since.value_or(now()), time_of(0), now())) - 1;
  return change_receiver(call.path_values[0], [position](Receiver& receiver) {
    receiver.began_after = std::min(receiver.began_after, position);
    receiver.done_until = std::min(receiver.done_until, position);
    receiver.revision = new_id();
  });
}

ParsedWrite forget(const std::string& name, Configured configured) {
  if (std::ranges::contains(configured, name, &ReceiverSettings::name)) {
    return fail(Code::wrong_state, "this receiver is in the settings; take it out and restart first");
  }
  // The job that retires events then removes it, and its retries, a few at a time.
  return change_receiver(name, [](Receiver& receiver) { receiver.seen_at = Instant(); });
}

}  // namespace

void add_receiver_routes(guard::Api& api, Configured configured) {
  api.read("GET /admin/v1/receivers", Role::admin, [configured](store::Reader& reader, const http::Call& /*call*/) {
    return list_receivers(reader, configured);
  });
  api.read("GET /admin/v1/receivers/{name}/retries", Role::admin, list_retries);
  api.write("POST /admin/v1/receivers/{name}/resend", Role::admin, guard::KeyRule::optional, resend_since);
  api.write("POST /admin/v1/receivers/{name}/forget", Role::admin, guard::KeyRule::optional,
            [configured](http::Call& call, Fields& /*body*/) { return forget(call.path_values[0], configured); });
}

}  // namespace orderonce::events
