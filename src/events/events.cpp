#include "events/events.hpp"

#include "events/outbox.hpp"

namespace orderonce::events {

EventSettings EventSettings::read(Settings& settings) {
  EventSettings events;
  events.retention = settings.duration("retention.events", events.retention);
  return events;
}

Events::Events(const EventSettings& settings, guard::Api& /*api*/, store::Jobs& jobs) {
  jobs.retire_after<Event>(settings.retention);
}

}  // namespace orderonce::events
