#pragma once

#include <list>

#include "http/exchange.hpp"

namespace orderonce::http {

// One listener, whose connections are spread over the loops.
class Server {
 public:
  using Handler = std::function<Task<>(Exchange&)>;

  // Takes the address at once, and throws `Fatal` if it cannot.
  Server(EventLoops& loops, const Endpoint& endpoint, ServerLimits limits, Handler handler);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  std::uint16_t port() const { return listener_->port(); }
  void start();
  // Takes no more requests. Those under way go on.
  void begin_stop();
  // Blocks until those have ended. After `grace` their connections are cut, and only their work is waited for.
  void finish_stop(Millis grace);

 private:
  struct Connection {
    Stream* stream;
    bool is_idle;
  };

  Task<> accept_all();
  Task<> serve(Listener::Accepted accepted, std::list<Connection>& neighbours);
  Task<> converse(Connection& connection, const Address& peer, bool is_surplus);
  Task<> handle(Exchange& exchange);
  Task<> close_listener();
  static Task<> close_connections(std::list<Connection>& connections, bool busy_ones_too);

  EventLoops& loops_;
  std::unique_ptr<Listener> listener_;
  Handler handler_;
  ServerState state_;
  std::vector<std::list<Connection>> connections_;  // for each loop, and used only there
  TaskGroup running_;
};

}  // namespace orderonce::http
