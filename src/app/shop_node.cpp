#include "app/shop_node.hpp"

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/console/order_views.hpp"
#include "app/data_folder.hpp"
#include "http/site.hpp"
#include "shop/checkout/routes.hpp"
#include "shop/features.hpp"

namespace orderonce::embedded {
extern const std::string_view kOpenApi;
}

namespace orderonce::app {
namespace {

Task<Result<http::Response>> show_openapi(http::Call& /*call*/) {
  co_return http::typed_response(200, "application/yaml", std::string(embedded::kOpenApi));
}

Task<Result<http::Response>> show_client(http::Call& call) { co_return http::client_script(call.request.headers); }

void add_checkout(Node& node, const shop::Shop& shop) {
  const shop::CheckoutSettings& checkout = shop.settings.checkout;
  if (!checkout.login_url.empty() && !node.config.secrets.jwt_secret.is_set()) {
    throw Fatal("setting checkout.login_url needs secrets.jwt_secret, with which that login signs its JWTs");
  }
  shop::add_checkout_routes(shop, node.api);
  http::add_page_routes(node.public_routes, "checkout");
  node.public_routes.add(std::string("GET ").append(http::kClientPath), show_client);
  node.public_routes.share_with(checkout.cors_origins);
}

}  // namespace

ShopNode::ShopNode(Config config)
    : node(std::move(config)),
      shop(node.config.shop, node.storage.store, node.storage.workers, node.storage.master),
      console(open_console(node, console::Service::shop)) {
  required_secret(node.config.secrets.api_key, "api_key");
  for (const shop::Feature& feature : shop::all_features()) feature.install(shop, node.api, node.jobs);
  console::add_order_views(shop, node.config.events.receivers, node.api);
  node.public_routes.add("GET /openapi.yaml", show_openapi);
  node.admin_routes.add("GET /openapi.yaml", show_openapi);
  add_checkout(node, shop);
}

void ShopNode::run(const std::function<void()>& on_ready) {
  node.run([this](http::Exchange& exchange) { return node.public_routes.serve(exchange); }, on_ready);
}

int serve(const std::string& config_file) {
  prepare_process_for_serving();
  ShopNode server(load_config(config_file));
  server.run([&] { announce_console(server.node.config); });
  return 0;
}

}  // namespace orderonce::app
