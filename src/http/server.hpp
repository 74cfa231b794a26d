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
    Tick since;  // it was opened, or began its latest request
  };
  using Connections = std::list<Connection>;  // the longest `since` first

  Task<> accept_all();
  Task<> serve(Listener::Accepted accepted, Connections& neighbours);
  Task<> converse(Connections& neighbours, Connections::iterator connection, const Address& peer);
  static bool make_room(Connections& connections);
  Task<> handle(Exchange& exchange);
  Task<> close_listener();
  static Task<> close_connections(Connections& connections, bool busy_ones_too);

  EventLoops& loops_;
  std::unique_ptr<Listener> listener_;
  Handler handler_;
  ServerState state_;
  std::int64_t most_open_files_;
  std::vector<Connections> connections_;  // for each loop, and used only there
  TaskGroup running_;
};

}  // namespace orderonce::http
