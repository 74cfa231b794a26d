#pragma once

#include "http/stream.hpp"

namespace orderonce::http {

// Stands in for Asio's loops and sockets, as `Simulator` does for clocks and threads.
class SimulatedNetwork {
 public:
  virtual ~SimulatedNetwork() = default;

  virtual std::unique_ptr<Loop> make_loop() = 0;
  virtual std::unique_ptr<Listener> listen(const Endpoint& endpoint) = 0;
  virtual Task<Io<std::unique_ptr<Stream>>> connect(Endpoint endpoint) = 0;
};

// Null in the program itself: nothing under src sets it.
inline constinit SimulatedNetwork* simulated_network = nullptr;

}  // namespace orderonce::http
