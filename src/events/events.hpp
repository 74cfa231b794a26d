#pragma once

#include "core/settings.hpp"
#include "guard/api.hpp"
#include "store/jobs.hpp"

namespace orderonce::events {

struct EventSettings {
  Millis retention = 24h * 7;

  static EventSettings read(Settings& settings);
};

// The outbox's jobs and routes. It must outlive both.
class Events {
 public:
  Events(const EventSettings& settings, guard::Api& api, store::Jobs& jobs);
};

}  // namespace orderonce::events
