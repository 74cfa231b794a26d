#include "app/node.hpp"

#include <sys/resource.h>

#include <csignal>

#include "app/data_folder.hpp"
#include "app/rotation.hpp"
#include "guard/actions.hpp"
#include "guard/lists.hpp"
#include "guard/redis_gate.hpp"
#include "http/problem.hpp"

namespace orderonce::app {
namespace {

using http::Role;

// Under the 30 s that systemd's and Kubernetes's users commonly allow before SIGKILL.
constexpr Millis kStopGrace = 25s;
constexpr std::int64_t kAdminPercentOfFiles = 95;

sigset_t awaited_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGHUP);
  return signals;
}

// With nothing to read again, as in the demo, SIGHUP means that the terminal has closed.
void reload_until_stopped(Config& config) {
  const sigset_t signals = awaited_signals();
  int received = 0;
  while (sigwait(&signals, &received) == 0 && received == SIGHUP && config.read_again) reload_secrets(config);
}

std::unique_ptr<guard::Gate> make_gate(const Config& config, guard::Redis* redis) {
  if (config.stand_ins.gate) return config.stand_ins.gate();
  return redis != nullptr ? guard::make_redis_gate(*redis) : guard::make_memory_gate();
}

Task<Result<http::Response>> say_ok() { co_return http::json_response(200, R"({"status":"ok"})"); }

Task<Result<http::Response>> show_metrics(store::Store& store) {
  metrics::gauge("orderonce_queue_depth", "Commands waiting for the writer")
      .Set(static_cast<double>(store.queue_depth()));
  co_return http::typed_response(200, "text/plain; version=0.0.4; charset=utf-8", metrics::render());
}

Task<Result<http::Response>> check_ready(store::Store& store) {
  const auto read =
      co_await store.read([](store::Reader& reader) -> Result<Instant> { return reader.database_time(); });
  if (!read) co_return fail(read);
  co_return co_await say_ok();
}

}  // namespace

void prepare_process_for_serving() {
  // Blocked in every thread, so that they wait for `sigwait`.
  const sigset_t signals = awaited_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

Node::Node(Config settings)
    : config(std::move(settings)),
      storage(config, Storage::User::server),
      redis(config.redis ? std::make_unique<guard::Redis>(*config.redis, "orderonce:" + storage.shop_id + ":")
                         : nullptr),
      gate(make_gate(config, redis.get())),
      jobs(storage.store),
      monitor(config.risk, storage.store, *gate, redis.get(), jobs),
      guard{.settings = config.guard,
            .store = storage.store,
            .gate = *gate,
            .observer = monitor,
            .workers = storage.workers,
            .tokens = {storage.master, config.guard.token_ttl},
            .fingerprints = storage.master.mac("fingerprint")},
      authenticator({.api_key = config.secrets.api_key,
                     .admin_key = required_secret(config.secrets.admin_key, "admin_key"),
                     .jwt_secret = config.secrets.jwt_secret,
                     .jwt_audience = config.jwt_audience,
                     .allows_guests = config.shop.allows_guests},
                    storage.master),
      api(guard, authenticator, public_routes, admin_routes),
      events(config.events, api, jobs) {
  log::set_level(config.log_level);
  reload_failed_gauge().Set(0);
  http::export_failure_counts();
  add_operations_routes();
  risk::add_risk_routes(api);
  guard::serve_list<guard::Action>(api, "GET /admin/v1/actions", guard::write_action, {.filter = "order_no"});
  jobs.retire_after<guard::Action>(config.guard.action_retention);
  jobs.retire<guard::StoredReply>("ages_from < ?",
                                  [this](Instant time) { return time - config.guard.reply_retention; });
}

void Node::add_operations_routes() {
  api.serve("GET /healthz", Role::anyone, [](http::Call& /*call*/) { return say_ok(); });
  api.serve("GET /readyz", Role::anyone, [this](http::Call& /*call*/) { return check_ready(storage.store); });
  api.serve("GET /metrics", Role::anyone, [this](http::Call& /*call*/) { return show_metrics(storage.store); });
}

void Node::run(http::Server::Handler public_handler, const std::function<void()>& on_ready) {
  http::Server public_server(storage.loops, config.listen, config.server_limits, std::move(public_handler));
  // Probes and operators still get in when buyers have taken their share.
  http::ServerLimits admin_limits = config.server_limits;
  admin_limits.percent_of_files = kAdminPercentOfFiles;
  http::Server admin_server(storage.loops, config.admin_listen, admin_limits,
                            [this](http::Exchange& exchange) { return admin_routes.serve(exchange); });
  config.listen.port = public_server.port();
  config.admin_listen.port = admin_server.port();
  jobs.start(storage.loops.at(storage.loops.size() - 1));
  public_server.start();
  admin_server.start();
  log::info("started", {{"version", ORDERONCE_VERSION},
                        {"listen", config.listen.text()},
                        {"admin_listen", config.admin_listen.text()},
                        {"database", config.mysql ? "mysql" : "sqlite"}});
  log::flush();
  if (on_ready) on_ready();

  reload_until_stopped(config);
  log::info("stopping");
  public_server.begin_stop();
  admin_server.begin_stop();
  const Tick cut_at = tick() + kStopGrace;
  public_server.finish_stop(kStopGrace);
  admin_server.finish_stop(std::chrono::ceil<Millis>(cut_at - tick()));
  jobs.stop();
  if (!run_blocking(storage.loops.at(0), monitor.flush())) log::warning("interceptions_not_written");
  log::info("stopped");
}

}  // namespace orderonce::app
