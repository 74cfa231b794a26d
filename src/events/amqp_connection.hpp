#pragma once

#include "core/server_url.hpp"
#include "events/transport.hpp"

struct amqp_connection_state_t_;

namespace orderonce::events {

struct AmqpSettings {
  ServerUrl url;
  std::string exchange;
  std::string tls_ca;  // empty: the system's certificates
  Millis timeout{};
};

struct AmqpError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A connection to RabbitMQ with one channel in confirm mode. Its calls block. It is of no use after an `AmqpError`.
class AmqpConnection {
 public:
  // Declares the exchange, if there is none of that name.
  AmqpConnection(const AmqpSettings& settings, const Endpoint& host);

  // False once the broker has closed it.
  bool is_quiet();
  // Publishes them all, and then fills in each outcome as the broker confirms it.
  void publish(std::span<const Message> messages, std::span<std::optional<Outcome>> outcomes);
  // From any thread. Ends a `publish`, which a broker that is short of memory or disk would block for ever.
  void interrupt() const;
  // Tells the broker that we are leaving, without waiting for it.
  void say_goodbye();

 private:
  void open_socket(const Endpoint& host);
  void open_channel();
  void await_confirms(std::span<const Message> messages, std::span<std::optional<Outcome>> outcomes);
  std::string read_returned_id();

  const AmqpSettings& settings_;
  std::shared_ptr<amqp_connection_state_t_> state_;
  int socket_ = -1;
  std::uint16_t channel_ = 1;
  std::uint64_t published_ = 0;
};

}  // namespace orderonce::events
