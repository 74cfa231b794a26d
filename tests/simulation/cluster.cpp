#include "cluster.hpp"

#include "app/shop_node.hpp"
#include "gateway/gateway.hpp"

namespace orderonce::sim {

Plan Plan::draw(std::uint64_t seed, World& world) {
  constexpr std::array kTroubles{0.3, 1.0, 1.0, 2.0};
  return {.is_gateway = seed % 2 == 0,
          .nodes = static_cast<int>(seed % 3) + 1,
          .claims = world.chance(0.75),
          .skew = world.chance(0.5) ? 200ms : 0ms,
          .trouble = world.one_of(kTroubles)};
}

class SharedGate::Client final : public guard::Gate {
 public:
  explicit Client(SharedGate& shared) : shared_(shared) {}

  Task<guard::Verdict> admit(const guard::Ticket& ticket) override {
    if (world_.strikes("gate is flushed", 0.001)) shared_.gates_.push_back(guard::make_memory_gate());
    if (world_.strikes("gate goes away", 0.0003)) shared_.gone_until_ = tick() + world_.between(10ms, 5s);
    if (world_.strikes("gate is slow", 0.005)) co_await sleep_for(Millis(world_.between(1, 1000)));
    co_return co_await reachable().admit(ticket);
  }

  Task<std::vector<std::int64_t>> count(const std::vector<Tally>& tallies, Millis window) override {
    return reachable().count(tallies, window);
  }

 private:
  guard::Gate& reachable() { return tick() < shared_.gone_until_ ? *own_ : *shared_.gates_.back(); }

  // Claims lead to the gate that gave them.
  void finish(const guard::Ticket& /*ticket*/, std::uint64_t /*owner*/, std::shared_ptr<const guard::Answer> /*answer*/,
              Millis /*keep*/) override {
    std::terminate();
  }

  SharedGate& shared_;
  World& world_ = shared_.world_;
  std::unique_ptr<guard::Gate> own_ = guard::make_memory_gate();
};

std::unique_ptr<guard::Gate> SharedGate::open() { return std::make_unique<Client>(*this); }

// A node from its start to its end. It does what `Node::run` does, without the signals.
class Cluster::Life {
 public:
  Life(Process& own, app::Config config, bool is_gateway) : process(own) {
    app::Node& node = is_gateway ? bare_.emplace(std::move(config)) : shop_.emplace(std::move(config)).node;
    jobs_ = &node.jobs;
    if (is_gateway) {
      proxy_.emplace(node.config.gateway, node.config.secrets.jwt_secret, node.storage.master, node.api, node.jobs);
    }
    const auto serve = [&](const Endpoint& endpoint, http::Server::Handler handler) {
      servers_.emplace_back(node.storage.loops, endpoint, node.config.server_limits, std::move(handler)).start();
    };
    serve(node.config.listen, [this, &node](http::Exchange& exchange) {
      return proxy_ ? proxy_->serve(exchange) : node.public_routes.serve(exchange);
    });
    serve(node.config.admin_listen, [&node](http::Exchange& exchange) { return node.admin_routes.serve(exchange); });
    jobs_->start(process);
  }
  Life(const Life&) = delete;
  Life& operator=(const Life&) = delete;

  ~Life() {
    for (http::Server& server : servers_) server.begin_stop();
    for (http::Server& server : servers_) server.finish_stop(2s);
    jobs_->stop();
    if (proxy_) std::ignore = run_blocking(process, proxy_->finish());
  }

  Process& process;

 private:
  std::optional<app::ShopNode> shop_;
  std::optional<app::Node> bare_;
  std::optional<gateway::Gateway> proxy_;
  store::Jobs* jobs_;
  std::list<http::Server> servers_;
};

Cluster::Cluster(World& world, const Plan& plan, Network& network, DatabaseServer& database, std::string settings,
                 std::filesystem::path folder)
    : world_(world),
      plan_(plan),
      network_(network),
      database_(database),
      settings_(std::move(settings)),
      folder_(std::move(folder)),
      lives_(static_cast<std::size_t>(plan.nodes)) {
  replace_the_dead();
}

Cluster::~Cluster() {
  for (int node = 0; node < plan_.nodes; ++node) stop(node);
}

void Cluster::start(int node) {
  const std::string text = fmt::format(
      R"({{"listen": "127.0.0.1:{}", "admin_listen": "127.0.0.1:{}", "data_dir": "node-{}", "threads": 1,
           "log_level": "error", "guard": {{"claims": {}}}, "limits": {{"buyer_rate": 10, "unpaid_orders": 3}},
           "secrets": {{"api_key": "{}", "admin_key": "{}", "master_key": "simulated-master-key-0123456789abcdef"}}, {}}})",
      Plan::port_of(node, false), Plan::port_of(node, true), node, plan_.claims, kApiKey, kAdminKey, settings_);
  app::Config config = app::Config::read(Settings(json::parse(text).value(), {}), folder_);
  config.stand_ins.database = [this] { return database_.open(); };
  if (plan_.nodes > 1) config.stand_ins.gate = [this] { return gate_.open(); };

  Process& process = world_.new_process(Millis(world_.between(-plan_.skew.count(), plan_.skew.count())));
  process.on_death = [this, &process] {
    world_.report.count("total", "kills");
    network_.close_all_of(process);
  };
  world_.enter(process);
  try {
    lives_[node] = std::make_unique<Life>(process, std::move(config), plan_.is_gateway);
    world_.report.witness("node", "started");
  } catch (const Fatal& error) {
    // It is started again, as by systemd.
    if (world_.trouble == 0) throw;
    world_.report.witness("node", "failed to start", error.what());
  }
  world_.enter(world_.outside());
}

void Cluster::stop(int node) {
  if (!lives_[node]) return;
  world_.enter(lives_[node]->process);
  lives_[node].reset();
  world_.enter(world_.outside());
}

void Cluster::replace_the_dead() {
  for (int node = 0; node < plan_.nodes; ++node) {
    if (lives_[node] && lives_[node]->process.is_dead()) {
      stop(node);
      world_.report.count("total", "restarts");
    }
    if (!lives_[node]) start(node);
  }
}

void Cluster::make_trouble() {
  const int node = static_cast<int>(world_.between(0, plan_.nodes - 1));
  if (!lives_[node]) return;
  if (world_.strikes("node is killed", 0.006)) lives_[node]->process.kill();
  if (world_.strikes("node is frozen", 0.006)) lives_[node]->process.freeze(world_.between(100ms, 12s));
  if (world_.strikes("node is stopped", 0.003)) {
    stop(node);
    world_.report.count("total", "restarts");
  }
}

}  // namespace orderonce::sim
