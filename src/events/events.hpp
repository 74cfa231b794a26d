#pragma once

#include "core/settings.hpp"
#include "events/transport.hpp"
#include "guard/api.hpp"
#include "store/jobs.hpp"

namespace orderonce::events {

struct EventSettings {
  Millis retention = 24h * 7;
  std::vector<ReceiverSettings> receivers;

  static EventSettings read(Settings& settings);
};

// The outbox's jobs and routes. It must outlive both, and the settings and the store must outlive it.
class Events {
 public:
  // Enrols the receivers, so that they are owed the very first event. Throws `Fatal`.
  Events(const EventSettings& settings, guard::Api& api, store::Jobs& jobs);
  // Waits for the calls that are under way.
  ~Events();

 private:
  class Delivery;

  std::unique_ptr<Delivery> delivery_;  // none without a receiver
};

}  // namespace orderonce::events
