#pragma once

#include <map>
#include <mutex>

#include "http/message_reader.hpp"

namespace orderonce::http {

// An http or https URL, without credentials.
struct Url {
  bool is_https = false;
  Endpoint endpoint;
  std::string authority;  // for the Host header
  std::string target;     // path and query; at least "/"

  static std::optional<Url> parse(std::string_view text);
};

// Calls one server, and keeps its connections for the next call. Safe on any loop.
class Client {
 public:
  struct Options {
    Url url;
    std::string ca_file;  // empty: the system's certificates
    Millis connect_timeout = 3s;
    // Shorter than any server's, so that none closes a connection just as a request is sent on it.
    Millis idle_time = 1s;
  };

  struct Connection {
    explicit Connection(std::unique_ptr<Stream> opened) : stream(std::move(opened)), reader(*stream) {}

    std::unique_ptr<Stream> stream;
    MessageReader reader;
    Tick idle_since;
  };

  struct Failure {
    bool was_sent = false;  // true: the server may have acted
    std::string cause;
  };

  // Throws `Fatal` if the certificates cannot be read.
  explicit Client(Options options);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  // The loops that it was used on must still be there.
  ~Client();

  const Url& url() const { return options_.url; }

  // One whole request and answer. Host and Content-Length are added; redirects are not followed.
  Task<std::expected<Response, Failure>> send(Request request, Millis timeout, std::size_t max_answer = 1 << 20);

  // For those who stream: a connection that was open a moment ago, or a new one.
  Task<Io<std::unique_ptr<Connection>>> connect();
  // Keeps the connection, if the request was sent whole and its answer has been read to the end.
  void release(std::unique_ptr<Connection> connection);

 private:
  std::unique_ptr<Connection> take_idle();

  Options options_;
  std::shared_ptr<TlsTrust> trust_;
  std::mutex mutex_;
  std::map<Loop*, std::vector<std::unique_ptr<Connection>>> idle_;  // oldest first
};

// The request line and headers, with the empty line that ends them.
std::string head_on_wire(const Request& request);

}  // namespace orderonce::http
