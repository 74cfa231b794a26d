#include <algorithm>

#include "events/routes.hpp"

namespace orderonce::events {
namespace {

using guard::Reply;
using http::Role;

// Some events, and how each stands with each receiver.
class Deliveries {
 public:
  Deliveries(store::Reader& reader, Configured configured, std::span<const Message> messages)
      : configured_(configured), receivers_(read_receivers(reader)) {
    std::vector<store::Key> keys;
    for (const Receiver& receiver : receivers_) {
      for (const Message& message : messages) keys.emplace_back(Retry::key_for(receiver.id, message.id));
    }
    for (const Retry& retry : reader.find_all<Retry>(keys)) retries_.emplace(retry.retry_key, retry);
  }

  void operator()(json::Writer& out, const Message& message) const {
    message.write(out.field("id", message.id));
    out.name("deliveries").begin_array();
    for (const Receiver& receiver : receivers_) {
      const auto retry = retries_.find(Retry::key_for(receiver.id, message.id));
      if (retry == retries_.end() && !is_owed(receiver, message)) continue;
      out.begin_object().field("receiver", receiver.name);
      if (retry != retries_.end()) {
        write_retry_state(out, retry->second);
      } else {
        const bool is_sent = message.position != 0 && message.position <= receiver.done_until;
        out.field("status", is_sent ? "sent" : "waiting");
      }
      out.end_object();
    }
    out.end_array();
  }

 private:
  bool is_owed(const Receiver& receiver, const Message& message) const {
    const ReceiverSettings* settings = settings_of(receiver, configured_);
    return std::max(message.position, message.event_id()) > receiver.began_after &&
           (settings == nullptr || settings->wants(message.type));
  }

  Configured configured_;
  std::vector<Receiver> receivers_;
  std::map<std::string, Retry> retries_;
};

// An event that is past its retention lives on in its retries.
Result<Message> find_anywhere(store::Reader& reader, std::string_view id) {
  if (auto message = find_event(reader, id)) return *message;
  for (const Receiver& receiver : read_receivers(reader)) {
    if (auto retry = reader.find<Retry>(Retry::key_for(receiver.id, id))) {
      retry->message.position = retry->message.event_id();
      return retry->message;
    }
  }
  return fail(Code::not_found, "there is no event with this id; it may be past retention.events");
}

// An operator's wish about one event, for the named receiver or for each that takes its type.
class EventWrite : public guard::Write {
 public:
  enum class Wish : std::uint8_t { resend, discard };

  EventWrite(store::Store& store, Configured configured, Wish wish, std::string id, std::optional<std::string> name)
      : store_(store), configured_(configured), wish_(wish), id_(std::move(id)), name_(std::move(name)) {}

  bool needs_preparing() const override { return true; }

  Task<Result<void>> prepare() override {
    return store_.read([this](store::Reader& reader) -> Result<void> {
      const auto message = find_anywhere(reader, id_);
      if (!message) return fail(message);
      message_ = *message;
      receivers_ = read_receivers(reader);
      std::erase_if(receivers_, [&](const Receiver& receiver) { return !is_meant(receiver); });
      if (name_ && receivers_.empty()) return std::unexpected(no_such_receiver());
      return {};
    });
  }

  Result<Reply> decide(store::Batch& batch, const guard::Identity& /*identity*/) override {
    json::Writer out = json::object();
    out.field("id", id_).name("receivers").begin_array();
    bool is_granted = false;
    for (const Receiver& receiver : receivers_) {
      const auto* stored = batch.find<Retry>(Retry::key_for(receiver.id, id_));
      if (wish_ == Wish::discard && stored == nullptr) continue;
      Retry& retry = stored != nullptr ? batch.edit(*stored) : batch.insert(Retry::of(receiver.id, message_));
      retry.due_at = wish_ == Wish::resend ? std::optional(batch.now()) : std::nullopt;
      out.value(receiver.name);
      is_granted = true;
    }
    if (is_granted) return Reply{.body = out.end_array().end_object().take()};
    return fail(Code::wrong_state, wish_ == Wish::resend ? "no receiver is set up for this type of event"
                                                         : "this event is not being retried");
  }

 private:
  bool is_meant(const Receiver& receiver) const {
    if (name_) return receiver.name == *name_;
    const ReceiverSettings* settings = settings_of(receiver, configured_);
    return wish_ == Wish::discard || (settings != nullptr && settings->wants(message_.type));
  }

  store::Store& store_;
  Configured configured_;
  Wish wish_;
  std::string id_;
  std::optional<std::string> name_;
  Message message_;
  std::vector<Receiver> receivers_;
};

}  // namespace

std::string event_with_deliveries(store::Reader& reader, Configured configured, const Message& message) {
  return json::object_of(message, Deliveries(reader, configured, {&message, 1}));
}

void write_retry_state(json::Writer& out, const Retry& retry) {
  out.field("status", retry.due_at ? "retrying" : "discarded")
      .field("attempts", retry.attempts)
      .field("next_attempt_at", retry.due_at)
      .field_or_null("last_error", retry.last_error);
}

void add_event_routes(guard::Api& api, Configured configured) {
  api.read("GET /admin/v1/events", Role::admin,
           [configured](store::Reader& reader, const http::Call& call) -> Result<http::Response> {
             const auto page = http::Page::newest_first(call.query);
             if (!page) return fail(page);
             const Listing listing = list_events(reader, *page, call.query.find("order_no").value_or(""));
             json::Writer out = json::object();
             const Deliveries deliveries(reader, configured, listing.messages);
             out.objects("data", listing.messages, std::cref(deliveries))
                 .field_or_null("next_cursor", listing.next ? format_id(*listing.next) : "");
             return http::json_response(200, out.end_object().take());
           });
  api.read("GET /admin/v1/events/{id}", Role::admin,
           [configured](store::Reader& reader, const http::Call& call) -> Result<http::Response> {
             const auto message = find_anywhere(reader, call.path_values[0]);
             if (!message) return fail(message);
             return http::json_response(200, event_with_deliveries(reader, configured, *message));
           });

  const auto wishing = [&store = api.guard().store, configured](EventWrite::Wish wish) {
    return [&store, configured, wish](http::Call& call, Fields& body) -> guard::ParsedWrite {
      return std::make_unique<EventWrite>(store, configured, wish, call.path_values[0], body.optional_text("receiver"));
    };
  };
  api.write("POST /admin/v1/events/{id}/resend", Role::admin, guard::KeyRule::optional,
            wishing(EventWrite::Wish::resend));
  api.write("POST /admin/v1/events/{id}/discard", Role::admin, guard::KeyRule::optional,
            wishing(EventWrite::Wish::discard));
}

}  // namespace orderonce::events
