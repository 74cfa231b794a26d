#include "events/message.hpp"

#include "core/crypto.hpp"
#include "core/encoding.hpp"

namespace orderonce::events {

// Two nodes may draw one row id, and the outbox's key cannot refuse the second once the first is filed. A receiver
// would drop it as a repeat, so the content is part of the id.
Message Message::of(Event event) {
  constexpr int kContentDigits = 10;
  std::string id = format_id(event.id);
  append_base32(id, leading_number(sha256(event.type + event.data)), kContentDigits);
  return {.id = std::move(id), .type = std::move(event.type), .data = std::move(event.data)};
}

void Message::write(json::Writer& out) const {
  out.field("type", type).field("timestamp", time_of(event_id())).name("data").raw(data);
}

std::string Message::body() const {
  return json::object_of(*this, [](auto& out, auto& self) { self.write(out); });
}

}  // namespace orderonce::events
