#include "events/events.hpp"

#include <list>

#include "events/routes.hpp"
#include "events/sender.hpp"
#include "http/stream.hpp"

namespace orderonce::events {
namespace {

constexpr Millis kFilingPause = 50ms;
constexpr Millis kPermitPause = 100ms;
constexpr Millis kRetirementPause = 2s;
constexpr Millis kMeasuringPause = 2s;
constexpr Millis kSeenPause = 1min;

Task<Result<bool>> measure_backlogs(store::Store& store, Configured configured) {
  return store.read([configured](store::Reader& reader) -> Result<bool> {
    for (const Receiver& receiver : read_receivers(reader)) {
      if (settings_of(receiver, configured) == nullptr) continue;
      const Backlog backlog = count_unsent(reader, receiver).all;
      const metrics::Labels labels{{"receiver", receiver.name}};
      const Instant time = now();
      metrics::gauge("orderonce_events_unsent", "Events that a receiver is still owed", labels)
          .Set(static_cast<double>(backlog.size));
      metrics::gauge("orderonce_events_oldest_unsent_seconds", "Age of the oldest of them", labels)
          .Set(std::chrono::duration<double>(time - backlog.oldest.value_or(time)).count());
    }
    return false;
  });
}

Task<Result<bool>> permit(Sender& sender) {
  sender.permit();
  co_return false;
}

}  // namespace

// The senders have a thread of their own, so that signing and TLS take no turns with the requests of buyers.
class Events::Delivery {
 public:
  Delivery(const EventSettings& settings, store::Store& store, store::Jobs& jobs) {
    const Configured configured = settings.receivers;
    const auto rows = run_blocking(loops_.at(0), store.write([&](store::Batch& batch) -> Result<std::vector<Receiver>> {
      return enrol(batch, configured);
    }));
    if (!rows) throw Fatal("the receivers of events cannot be stored: " + rows.error().detail);
    for (std::size_t i = 0; i < configured.size(); ++i) {
      Sender& sender =
          senders_.emplace_back(store, configured[i], (*rows)[i], std::min(kSeenPause, settings.retention / 4));
      jobs.on_one_node("send events " + format_id((*rows)[i].id), kPermitPause, [&sender] { return permit(sender); });
    }
    jobs.on_one_node("file events", kFilingPause, [&store] { return file_events(store); });
    jobs.on_every_node("measure events", kMeasuringPause,
                       [&store, configured] { return measure_backlogs(store, configured); });
    for (Sender& sender : senders_) running_.start_on(loops_.at(0), sender.run(stopping_));
  }
  Delivery(const Delivery&) = delete;
  Delivery& operator=(const Delivery&) = delete;
  ~Delivery() { stopping_.fire(); }

 private:
  http::EventLoops loops_{1};
  std::list<Sender> senders_;
  Signal stopping_;
  TaskGroup running_;
};

EventSettings EventSettings::read(Settings& settings) {
  EventSettings events;
  events.retention = settings.duration("retention.events", events.retention);
  const auto add = [&](const Settings& table, ReceiverSettings receiver) {
    if (std::ranges::contains(events.receivers, receiver.name, &ReceiverSettings::name)) {
      table.reject("name", "must differ from the other receivers'; two with one address each need a name");
    }
    events.receivers.push_back(std::move(receiver));
  };
  for (const Settings& table : settings.tables("events.webhook")) add(table, read_webhook(table));
  if (settings.has("events.amqp")) add(settings.table("events.amqp"), read_amqp(settings.table("events.amqp")));
  return events;
}

Events::Events(const EventSettings& settings, guard::Api& api, store::Jobs& jobs) {
  store::Store& store = api.guard().store;
  if (!settings.receivers.empty()) delivery_ = std::make_unique<Delivery>(settings, store, jobs);
  jobs.on_one_node("retire events", kRetirementPause, [&] {
    return store.write([&](store::Batch& batch) -> Result<bool> {
      return retire_events(batch, settings.receivers, settings.retention);
    });
  });
  add_event_routes(api, settings.receivers);
  add_receiver_routes(api, settings.receivers);
}

Events::~Events() = default;

}  // namespace orderonce::events
