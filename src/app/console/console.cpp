#include "app/console/console.hpp"

#include "app/console/figures.hpp"
#include "core/json_writer.hpp"
#include "http/site.hpp"

namespace orderonce::console {
namespace {

Task<Result<http::Response>> show_status(store::Store& store, About about) {
  const Tick asked_at = tick();
  const auto time =
      co_await store.read([](store::Reader& reader) -> Result<Instant> { return reader.database_time(); });
  if (!time) co_return fail(time);
  const std::int64_t took_ms = std::chrono::ceil<Millis>(tick() - asked_at).count();

  json::Writer out = json::object();
  out.field("service", about.service).field("version", about.version).field("currency", about.currency);
  out.name("database")
      .begin_object()
      .field("kind", store.is_shared() ? "mysql" : "sqlite")
      .field("time", *time)
      .field("read_ms", took_ms)
      .field("queued_writes", static_cast<std::int64_t>(store.queue_depth()))
      .end_object();
  if (about.redis != nullptr) {
    out.name("redis").begin_object().field("up", about.redis->is_up());
    out.field_or_null("last_failure", about.redis->last_failure()).end_object();
  } else {
    out.field("redis", std::nullopt);
  }
  co_return http::json_response(200, out.end_object().take());
}

}  // namespace

Console::Console(const ConsoleSettings& settings, About about, Secret admin_key, guard::Api& api,
                 http::Router& admin_routes, store::Jobs& jobs)
    : sessions_(api.guard(), std::move(admin_key), settings.session_ttl) {
  sessions_.install(api, jobs);
  install_figures(api, jobs);
  api.serve("GET /admin/v1/status", http::Role::admin,
            [&store = api.guard().store, about](http::Call& /*call*/) { return show_status(store, about); });
  http::add_page_routes(admin_routes, "console");
}

const store::Schema& console_schema() {
  static const store::Schema::Migration first{
      "CREATE TABLE console_sessions (id {int} PRIMARY KEY, proof {digest} NOT NULL) {table}",
      "CREATE TABLE figures (id {int} PRIMARY KEY, prompt {text} NOT NULL, late {text} NOT NULL) {table}",
  };
  static const store::Schema schema{"console", {first}};
  return schema;
}

}  // namespace orderonce::console
