#pragma once

#include <filesystem>

#include "database_server.hpp"
#include "guard/gate.hpp"
#include "network.hpp"

namespace orderonce::sim {

constexpr std::string_view kApiKey = "simulated-api-key-0123456789abcdef";
constexpr std::string_view kAdminKey = "simulated-admin-key-0123456789abcdef";
// Of the server outside that the nodes call: the receiver of events, or the backend.
constexpr std::uint16_t kPeerPort = 9000;

// What differs between runs. Any six seeds in a row have each job on one, two and three nodes.
struct Plan {
  bool is_gateway = false;
  int nodes = 1;
  bool claims = true;
  Millis skew{};  // the most that a node's clock is off
  double trouble = 0;

  static Plan draw(std::uint64_t seed, World& world);
  static std::uint16_t port_of(int node, bool is_admin) {
    return static_cast<std::uint16_t>(8000 + (node * 2) + (is_admin ? 1 : 0));
  }
};

// Stands in for Redis: one gate for all nodes, which is flushed, slow or gone at times.
class SharedGate {
 public:
  explicit SharedGate(World& world) : world_(world) { gates_.push_back(guard::make_memory_gate()); }

  // A node's way to it. While it is gone, the node has a gate of its own.
  std::unique_ptr<guard::Gate> open();

 private:
  class Client;

  World& world_;
  std::vector<std::unique_ptr<guard::Gate>> gates_;  // the last is current; requests may hold claims in the others
  Tick gone_until_;
};

// Real nodes, wired as `orderonce serve` and `orderonce gateway` wire them.
class Cluster {
 public:
  // `settings` are members of a JSON object, beside those that every node has.
  Cluster(World& world, const Plan& plan, Network& network, DatabaseServer& database, std::string settings,
          std::filesystem::path folder);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster();

  // These two wait for nodes to start or stop, so they are not for a coroutine.
  void replace_the_dead();
  void make_trouble();

 private:
  class Life;

  void start(int node);
  void stop(int node);

  World& world_;
  const Plan& plan_;
  Network& network_;
  DatabaseServer& database_;
  std::string settings_;
  std::filesystem::path folder_;
  SharedGate gate_{world_};
  std::vector<std::unique_ptr<Life>> lives_;
};

}  // namespace orderonce::sim
