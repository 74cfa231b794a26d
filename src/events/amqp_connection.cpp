#include "events/amqp_connection.hpp"

#include <amqp.h>
#include <amqp_ssl_socket.h>
#include <amqp_tcp_socket.h>
#include <fmt/core.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <algorithm>
#include <set>

namespace orderonce::events {
namespace {

constexpr Millis kConnectTimeout = 3s;

amqp_bytes_t bytes_of(std::string_view text) { return {text.size(), const_cast<char*>(text.data())}; }
std::string text_of(amqp_bytes_t bytes) { return {static_cast<const char*>(bytes.bytes), bytes.len}; }
timeval timeval_of(Millis length) { return {length.count() / 1000, length.count() % 1000 * 1000}; }

template <class Method>
const Method& as(const amqp_method_t& method) {
  return *static_cast<const Method*>(method.decoded);
}

void check(int status) {
  if (status != AMQP_STATUS_OK) throw AmqpError(amqp_error_string2(status));
}

void check_not_closing(const amqp_method_t& method) {
  if (method.id == AMQP_CONNECTION_CLOSE_METHOD)
    throw AmqpError(text_of(as<amqp_connection_close_t>(method).reply_text));
  if (method.id == AMQP_CHANNEL_CLOSE_METHOD) throw AmqpError(text_of(as<amqp_channel_close_t>(method).reply_text));
}

void check(const amqp_rpc_reply_t& reply) {
  if (reply.reply_type == AMQP_RESPONSE_NORMAL) return;
  if (reply.reply_type == AMQP_RESPONSE_SERVER_EXCEPTION) check_not_closing(reply.reply);
  check(reply.library_error);
  throw AmqpError("the broker gave an unexpected answer");
}

amqp_socket_t* verifying_socket(amqp_connection_state_t state, const std::string& host, const std::string& ca_file) {
  amqp_socket_t* socket = amqp_ssl_socket_new(state);
  if (socket == nullptr) throw AmqpError("TLS cannot be set up");
  auto* context = static_cast<SSL_CTX*>(amqp_ssl_socket_get_context(socket));
  // The library's own check of the name knows no IP addresses, so OpenSSL makes it, as part of verifying the peer.
  X509_VERIFY_PARAM* rules = SSL_CTX_get0_param(context);
  const bool is_named = X509_VERIFY_PARAM_set1_ip_asc(rules, host.c_str()) == 1 ||
                        X509_VERIFY_PARAM_set1_host(rules, host.data(), host.size()) == 1;
  const int loaded =
      ca_file.empty() ? SSL_CTX_set_default_verify_paths(context) : SSL_CTX_load_verify_file(context, ca_file.c_str());
  if (!is_named || loaded != 1 || SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION) != 1) {
    throw AmqpError("TLS cannot be set up; see tls_ca");
  }
  amqp_ssl_socket_set_verify_peer(socket, 1);
  amqp_ssl_socket_set_verify_hostname(socket, 0);
  return socket;
}

}  // namespace

AmqpConnection::AmqpConnection(const AmqpSettings& settings, const Endpoint& host)
    : settings_(settings), state_(amqp_new_connection(), amqp_destroy_connection) {
  open_socket(host);
  const timeval patience = timeval_of(settings.timeout);
  check(amqp_set_handshake_timeout(state_.get(), &patience));
  check(amqp_set_rpc_timeout(state_.get(), &patience));
  const ServerUrl& url = settings.url;
  // No heartbeats: nothing would send them between events, and each publish has a deadline of its own.
  check(amqp_login(state_.get(), url.path.c_str(), 0, AMQP_DEFAULT_FRAME_SIZE, 0, AMQP_SASL_METHOD_PLAIN,
                   url.user.c_str(), url.password.c_str()));
  open_channel();
}

void AmqpConnection::open_socket(const Endpoint& host) {
  amqp_socket_t* socket = settings_.url.scheme == "amqps" ? verifying_socket(state_.get(), host.host, settings_.tls_ca)
                                                          : amqp_tcp_socket_new(state_.get());
  const timeval patience = timeval_of(kConnectTimeout);
  check(amqp_socket_open_noblock(socket, host.host.c_str(), host.port, &patience));
  socket_ = amqp_get_sockfd(state_.get());
}

// Asks before it declares, so that the merchant's own exchange may be of any type, and need not be ours to configure.
void AmqpConnection::open_channel() {
  auto* state = state_.get();
  const auto declare = [&](bool only_asks) {
    amqp_channel_open(state, channel_);
    check(amqp_get_rpc_reply(state));
    amqp_exchange_declare(state, channel_, bytes_of(settings_.exchange), bytes_of("topic"), only_asks ? 1 : 0,
                          /*durable=*/1, /*auto_delete=*/0, /*internal=*/0, amqp_empty_table);
    return amqp_get_rpc_reply(state);
  };
  amqp_rpc_reply_t declared = declare(true);
  if (declared.reply_type == AMQP_RESPONSE_SERVER_EXCEPTION && declared.reply.id == AMQP_CHANNEL_CLOSE_METHOD) {
    amqp_channel_close_ok_t closed{};
    check(amqp_send_method(state, channel_++, AMQP_CHANNEL_CLOSE_OK_METHOD, &closed));
    declared = declare(false);
  }
  check(declared);
  amqp_confirm_select(state, channel_);
  check(amqp_get_rpc_reply(state));
}

bool AmqpConnection::is_quiet() {
  amqp_frame_t frame{};
  const timeval no_wait{};
  return amqp_simple_wait_frame_noblock(state_.get(), &frame, &no_wait) == AMQP_STATUS_TIMEOUT;
}

void AmqpConnection::publish(std::span<const Message> messages, std::span<std::optional<Outcome>> outcomes) {
  for (const Message& message : messages) {
    const amqp_basic_properties_t properties{
        ._flags = AMQP_BASIC_CONTENT_TYPE_FLAG | AMQP_BASIC_DELIVERY_MODE_FLAG | AMQP_BASIC_MESSAGE_ID_FLAG |
                  AMQP_BASIC_TIMESTAMP_FLAG | AMQP_BASIC_TYPE_FLAG,
        .content_type = bytes_of("application/json"),
        .delivery_mode = AMQP_DELIVERY_PERSISTENT,
        .message_id = bytes_of(message.id),
        .timestamp = static_cast<std::uint64_t>(unix_seconds(time_of(message.event_id()))),
        .type = bytes_of(message.type)};
    // Mandatory, since the broker otherwise confirms a message that no queue took, and drops it.
    check(amqp_basic_publish(state_.get(), channel_, bytes_of(settings_.exchange), bytes_of(message.type),
                             /*mandatory=*/1, /*immediate=*/0, &properties, bytes_of(message.body())));
  }
  await_confirms(messages, outcomes);
  published_ += messages.size();
}

void AmqpConnection::await_confirms(std::span<const Message> messages, std::span<std::optional<Outcome>> outcomes) {
  std::set<std::string> returned;  // each comes before its confirm
  std::size_t first_open = 0;
  // The broker numbers a channel's messages from one.
  const auto settle = [&](std::uint64_t tag, bool with_earlier, const Outcome& outcome) {
    if (tag <= published_ || tag > published_ + messages.size())
      throw AmqpError("the broker confirmed no message of ours");
    const std::size_t last = tag - published_ - 1;
    for (std::size_t i = with_earlier ? first_open : last; i <= last; ++i) {
      if (outcomes[i]) continue;
      outcomes[i] = returned.contains(messages[i].id)
                        ? Outcome{Outcome::Kind::refused, "no queue is bound for this type"}
                        : outcome;
    }
    while (first_open < outcomes.size() && outcomes[first_open]) ++first_open;
  };
  while (first_open < outcomes.size()) {
    amqp_maybe_release_buffers(state_.get());
    amqp_frame_t frame{};
    check(amqp_simple_wait_frame(state_.get(), &frame));
    if (frame.frame_type != AMQP_FRAME_METHOD) continue;
    const amqp_method_t& method = frame.payload.method;
    check_not_closing(method);
    if (method.id == AMQP_BASIC_RETURN_METHOD) {
      returned.insert(read_returned_id());
    } else if (method.id == AMQP_BASIC_ACK_METHOD) {
      const auto& ack = as<amqp_basic_ack_t>(method);
      settle(ack.delivery_tag, ack.multiple != 0, {});
    } else if (method.id == AMQP_BASIC_NACK_METHOD) {
      const auto& nack = as<amqp_basic_nack_t>(method);
      settle(nack.delivery_tag, nack.multiple != 0,
             {Outcome::Kind::refused, "the broker refused it; a queue may be full"});
    }
  }
}

std::string AmqpConnection::read_returned_id() {
  amqp_message_t message{};
  check(amqp_read_message(state_.get(), channel_, &message, 0));
  std::string id = text_of(message.properties.message_id);
  amqp_destroy_message(&message);
  return id;
}

void AmqpConnection::interrupt() const { shutdown(socket_, SHUT_RDWR); }

void AmqpConnection::say_goodbye() {
  amqp_connection_close_t close{.reply_code = AMQP_REPLY_SUCCESS};
  amqp_send_method(state_.get(), 0, AMQP_CONNECTION_CLOSE_METHOD, &close);
}

}  // namespace orderonce::events
