#pragma once

#include <string>

#include "core/json_writer.hpp"
#include "events/outbox.hpp"

namespace orderonce::events {

// An event as receivers and operators see it.
struct Message {
  std::string id;
  std::string type;
  std::string data;
  Id position = 0;  // in the journal; zero if it was not read from there

  static Message of(Event event);

  Id event_id() const { return id_in_public_number(id).value_or(0); }
  // The members of the body, into an open object.
  void write(json::Writer& out) const;
  // The same bytes on every attempt.
  std::string body() const;
};

}  // namespace orderonce::events
