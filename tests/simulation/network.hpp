#pragma once

#include "http/simulated_network.hpp"
#include "world.hpp"

namespace orderonce::sim {

// Connections that are slow, break or fall silent. A port is a whole address, and no real socket is opened.
class Network final : public http::SimulatedNetwork {
 public:
  // Bytes that have not arrived by then never will.
  static constexpr Millis kLongestDelay = 1500ms;

  explicit Network(World& world) : world_(world) { http::simulated_network = this; }
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  ~Network() override;

  std::unique_ptr<Loop> make_loop() override;
  std::unique_ptr<http::Listener> listen(const Endpoint& endpoint) override;
  Task<http::Io<std::unique_ptr<http::Stream>>> connect(Endpoint endpoint) override;

  // Closes its sockets, as the kernel does for a process that has died.
  void close_all_of(const Process& process);

 private:
  class Socket;
  class Port;

  World& world_;
  std::map<std::uint16_t, Port*> ports_;
  std::map<std::uint64_t, Socket*> sockets_;
  std::uint64_t sockets_made_ = 0;
};

}  // namespace orderonce::sim
