#pragma once

#include "events/receivers.hpp"
#include "guard/api.hpp"

namespace orderonce::events {

void add_event_routes(guard::Api& api, Configured configured);
void add_receiver_routes(guard::Api& api, Configured configured);

// The members that say how one receiver's retry stands.
void write_retry_state(json::Writer& out, const Retry& retry);

inline Error no_such_receiver() { return {Code::not_found, "there is no receiver with this name"}; }

}  // namespace orderonce::events
