#pragma once

#include "app/storage.hpp"
#include "http/server.hpp"

namespace orderonce::app {

// All that a running server has, whether it sells or proxies: storage, the guard, the risk log, events, jobs and the
// admin listener. The command adds its own routes and jobs, and then calls `run`.
class Node {
 public:
  // Throws `Fatal`.
  explicit Node(Config settings);

  // Serves until SIGTERM or SIGINT, and returns when what it accepted is finished. `on_ready` runs once it listens.
  // SIGHUP reloads the secrets.
  void run(http::Server::Handler public_handler, const std::function<void()>& on_ready = {});

  Config config;
  Storage storage;
  std::unique_ptr<guard::Redis> redis;
  std::unique_ptr<guard::Gate> gate;
  store::Jobs jobs;
  risk::Monitor monitor;
  guard::Guard guard;
  http::Authenticator authenticator;
  http::Router public_routes{false};
  http::Router admin_routes{true};
  guard::Api api;
  events::Events events;

 private:
  void add_operations_routes();
};

// Call before any thread starts, in a command that will `Node::run`.
void prepare_process_for_serving();

}  // namespace orderonce::app
