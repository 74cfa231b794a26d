#include "app/commands.hpp"
#include "app/console.hpp"
#include "gateway/gateway.hpp"

namespace orderonce::embedded {
extern const std::string_view kGatewayOpenApi;
}

namespace orderonce::app {
namespace {

Task<Result<http::Response>> show_gateway_openapi(http::Call& /*call*/) {
  co_return http::typed_response(200, "application/yaml", std::string(embedded::kGatewayOpenApi));
}

Config load_gateway_config(const std::string& file, const GatewayOptions& options) {
  Settings::Environment overrides;
  if (!options.upstream.empty()) overrides["ORDERONCE_GATEWAY_UPSTREAM"] = options.upstream;
  if (!options.caller.empty()) overrides["ORDERONCE_GATEWAY_CALLER"] = options.caller;
  Config config = load_config(file, overrides);
  if (!config.gateway.upstream) {
    throw Fatal("setting gateway.upstream (or --upstream) is required: the backend, such as http://127.0.0.1:9000");
  }
  if (!config.gateway.caller) {
    throw Fatal(
        "setting gateway.caller (or --caller) is required, so that no caller gets another's answer: "
        "jwt:CLAIM, header:NAME, cookie:NAME or none");
  }
  return config;
}

}  // namespace

int gateway(const std::string& config_file, const GatewayOptions& options) {
  prepare_process_for_serving();
  Node node(load_gateway_config(config_file, options));
  orderonce::gateway::Gateway proxy(node.config.gateway, node.config.secrets.jwt_secret, node.storage.master, node.api,
                                    node.jobs);
  node.admin_routes.add("GET /openapi.yaml", show_gateway_openapi);
  const console::Console console = open_console(node, console::Service::gateway);
  node.run([&](http::Exchange& exchange) { return proxy.serve(exchange); }, [&] { announce_console(node.config); });
  if (!run_blocking(node.storage.loops.at(0), proxy.finish())) log::warning("gateway_records_not_written");
  return 0;
}

}  // namespace orderonce::app
