#pragma once

#include "events/receivers.hpp"
#include "guard/api.hpp"

namespace orderonce::events {

void add_event_routes(guard::Api& api, Configured configured);
void add_receiver_routes(guard::Api& api, Configured configured);

// The event as a JSON object, with how it stands with each receiver.
std::string event_with_deliveries(store::Reader& reader, Configured configured, const Message& message);

// The members that say how one receiver's retry stands.
void write_retry_state(json::Writer& out, const Retry& retry);

inline Error no_such_receiver() { return {Code::not_found, "there is no receiver with this name"}; }

}  // namespace orderonce::events
