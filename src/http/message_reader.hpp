#pragma once

#include <memory>

#include "http/message.hpp"
#include "http/stream.hpp"

namespace orderonce::http {

constexpr std::size_t kMaxHeadSize = 32 << 10;
// Each costs far more memory than the few bytes that can spell it.
constexpr int kMaxRequestHeaders = 256;
constexpr std::size_t kMaxPieceSize = 64 << 10;

// Reads HTTP/1 messages from a stream, one after another: a head, then its body. Framing that two programs could
// read differently is `malformed`.
class MessageReader {
 public:
  explicit MessageReader(Stream& stream);
  MessageReader(const MessageReader&) = delete;
  MessageReader& operator=(const MessageReader&) = delete;
  ~MessageReader();

  // Waits for the first byte of the next message.
  Task<Io<void>> await_message(Tick deadline);
  Task<Io<void>> read_head(Request& request, Tick deadline);
  // `answers_head` says that the request was HEAD, whose answer has a length but no body.
  Task<Io<void>> read_head(Response& response, bool answers_head, Tick deadline);
  // The next piece of the body, without its chunk framing, valid until the next call. Empty at the end.
  Task<Io<std::string_view>> read_some(Tick deadline);

  // Of the current message.
  bool is_done() const;
  bool keeps_alive() const;
  bool is_http_1_0() const;
  std::optional<std::uint64_t> content_length() const;

  // What has arrived past the current message, as after an upgrade to another protocol.
  std::string_view unread() const;

 private:
  class Parser;

  Task<Io<void>> parse_head(Tick deadline);
  Task<Io<void>> fill(Tick deadline);

  Stream& stream_;
  std::unique_ptr<Parser> parser_;
  std::string buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

std::string_view reason_phrase(int status);

}  // namespace orderonce::http
