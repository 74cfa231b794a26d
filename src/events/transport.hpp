#pragma once

#include <span>

#include "core/settings.hpp"
#include "core/task.hpp"
#include "events/message.hpp"

namespace orderonce::events {

// What became of one attempt to send one event.
struct Outcome {
  enum class Kind : std::uint8_t {
    delivered,
    refused,      // the receiver works, and did not take this event
    unanswered,   // it may have the event; it said nothing, or that it is overloaded
    unreachable,  // nothing was sent
  };

  Kind kind = Kind::delivered;
  std::string cause;     // shown to operators, so it holds no secret
  Millis retry_after{};  // how long the receiver asked to be left alone
};

// One way to a receiver. Used on one loop.
class Transport {
 public:
  virtual ~Transport() = default;

  // An outcome for each message, in order.
  virtual Task<std::vector<Outcome>> send(std::span<const Message> messages) = 0;
};

enum class ReceiverKind : std::uint8_t { webhook, amqp };
constexpr auto names_of(ReceiverKind /*tag*/) { return names("webhook", "amqp"); }

struct ReceiverSettings {
  ReceiverKind kind{};
  std::string name;
  std::string host;                // all that is shown of its address, whose path may be a secret
  std::vector<std::string> types;  // empty: all
  std::size_t calls_at_once = 1;
  std::size_t events_in_call = 1;
  // Throws `Fatal`.
  std::function<std::unique_ptr<Transport>()> open;

  bool wants(std::string_view type) const;
  // The settings that both kinds have. `address` gives the name where none is set.
  static ReceiverSettings read(Settings& settings, ReceiverKind kind, std::string_view address);
  static Millis read_timeout(Settings& settings);
};

ReceiverSettings read_webhook(Settings settings);
ReceiverSettings read_amqp(Settings settings);

}  // namespace orderonce::events
