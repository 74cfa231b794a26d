#pragma once

#include <atomic>

#include "core/result.hpp"
#include "core/settings.hpp"
#include "http/message_reader.hpp"

namespace orderonce::http {

struct ServerLimits {
  // How long a client may take over a request's head, or stay silent in the middle of a body or a reply.
  Millis client_timeout = 10s;
  Millis idle_timeout = 75s;
  std::int64_t connections = 20'000;
  // Of the files that the process may open. The rest are for its database, its calls and its other listener.
  std::int64_t percent_of_files = 85;
  // For all the large requests that are held at once, and for all the large replies.
  std::int64_t request_memory = std::int64_t{320} << 20;
  std::int64_t reply_memory = std::int64_t{128} << 20;

  static ServerLimits read(Settings& settings);
};

// What the connections of one listener share.
struct ServerState {
  ServerLimits limits;
  std::atomic<std::int64_t> connections = 0;
  std::atomic<std::int64_t> request_bytes = 0;
  std::atomic<std::int64_t> reply_bytes = 0;
  std::atomic<bool> is_stopping = false;
};

// One request, whose head has been read, and its reply. The sending calls give false once the client has gone.
class Exchange {
 public:
  Exchange(Stream& stream, MessageReader& reader, Request& request, const Address& peer, ServerState& server);
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange();

  Request& request() { return request_; }
  const Address& peer() const { return peer_; }
  std::optional<std::uint64_t> content_length() const { return reader_.content_length(); }
  bool has_unread_body() const { return !reader_.is_done(); }

  // Refuses a head that takes much memory, while too much is taken.
  Result<void> count_head();
  // The whole body, into the request; after a refusal, what was read of it.
  // Either of these answers "Expect: 100-continue".
  Task<Result<void>> read_body(std::size_t limit);
  // The next piece, valid until the next call. Empty at the end.
  Task<Result<std::string_view>> read_some();

  // The framing headers are added here, and must not be among the response's own. A large reply becomes a 503 while
  // too many others wait for their readers.
  Task<bool> respond(Response response);
  // A reply in pieces: its head and what `head.body` holds of it, then `send`, then `end_response`. One that is not
  // ended is cut off, so that the client cannot take it for whole.
  Task<bool> begin_response(const Response& head, std::optional<std::uint64_t> length);
  Task<bool> send(std::string_view piece);
  Task<bool> end_response();

  // For another protocol on this connection, which ends with the exchange.
  struct Takeover {
    Stream& stream;
    std::string_view unread;
  };
  Takeover take_over();

  bool has_responded() const { return phase_ != Phase::reading; }
  bool can_serve_another() const { return phase_ == Phase::ended && keeps_alive_; }

 private:
  enum class Phase : std::uint8_t { reading, responding, ended };
  enum class Framing : std::uint8_t { none, plain, chunked };

  Result<void> count(std::size_t request_bytes);
  std::string head_for(const Response& head, std::optional<std::uint64_t> length);
  void append_piece(std::string& wire, std::string_view piece) const;
  Task<bool> write(std::string_view wire);

  Stream& stream_;
  MessageReader& reader_;
  Request& request_;
  const Address& peer_;
  ServerState& server_;
  Phase phase_ = Phase::reading;
  Framing framing_ = Framing::plain;
  bool keeps_alive_ = true;
  bool has_begun_body_ = false;
  Millis time_for_body_;
  std::int64_t counted_request_bytes_ = 0;
  std::int64_t counted_reply_bytes_ = 0;
};

// What to tell a client whose request could not be read.
Error error_for(const IoError& failure);
// A piece of a body in chunked framing.
void append_chunk(std::string& wire, std::string_view piece);
constexpr std::string_view kLastChunk = "0\r\n\r\n";

}  // namespace orderonce::http
