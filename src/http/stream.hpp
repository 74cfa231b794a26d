#pragma once

#include <cstdint>
#include <expected>
#include <functional>
#include <memory>
#include <span>

#include "core/loop.hpp"
#include "core/server_url.hpp"
#include "http/address.hpp"

// All that the rest of the program sees of Asio.
namespace orderonce::http {

struct IoError {
  enum class Kind : std::uint8_t { closed, timed_out, malformed, too_large };

  Kind kind;
  std::string cause;
};

template <class Value>
using Io = std::expected<Value, IoError>;

// A connection, used only on the loop that made it. One read and one write may wait at a time. A deadline that
// passes ends both.
class Stream {
 public:
  virtual ~Stream() = default;

  // At least one byte.
  virtual Task<Io<std::size_t>> read_some(std::span<char> buffer, Tick deadline) = 0;
  // All of it. The peer may take `patience` for each piece.
  virtual Task<Io<void>> write(std::string_view bytes, Millis patience) = 0;
  // Still open, with nothing to read.
  virtual bool is_quiet() = 0;
  // A read or write that has a deadline is waiting for the peer.
  virtual bool is_stalled() { return false; }
  virtual void end_sending() = 0;
  // Ends the calls that wait on it.
  virtual void close() = 0;
};

// The threads that serve connections.
class EventLoops {
 public:
  explicit EventLoops(std::size_t count);
  EventLoops(const EventLoops&) = delete;
  EventLoops& operator=(const EventLoops&) = delete;
  // Every coroutine must have ended, and every stream be gone.
  ~EventLoops();

  std::size_t size() const { return loops_.size(); }
  Loop& at(std::size_t index) { return *loops_.at(index); }

 private:
  std::vector<std::unique_ptr<Loop>> loops_;
};

class Listener {
 public:
  struct Accepted {
    std::unique_ptr<Stream> stream;
    Address peer;
    std::int64_t open_streams = 0;  // in the whole process
  };

  virtual ~Listener() = default;

  virtual std::uint16_t port() const = 0;
  // The stream belongs to `home`. Nothing once the listener is closed.
  virtual Task<std::optional<Accepted>> accept(Loop& home) = 0;
  virtual void close() = 0;
};

// To be used on `loop`. Throws `Fatal` if the address cannot be had.
std::unique_ptr<Listener> listen_on(Loop& loop, const Endpoint& endpoint);

// Whom a TLS client trusts: the certificates in one file, or with no file the system's. Throws `Fatal`.
class TlsTrust;
std::shared_ptr<TlsTrust> trust_certificates(const std::string& ca_file);

// On the current loop. With `trust` it speaks TLS, and the certificate must name the host.
Task<Io<std::unique_ptr<Stream>>> connect_to(Endpoint endpoint, std::shared_ptr<TlsTrust> trust, Tick deadline);

}  // namespace orderonce::http
