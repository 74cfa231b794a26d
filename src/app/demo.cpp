#include <fmt/core.h>

#include "app/commands.hpp"
#include "app/data_folder.hpp"
#include "app/shop_node.hpp"
#include "core/encoding.hpp"
#include "shop/card_keys/import.hpp"
#include "shop/catalogue/coupon.hpp"
#include "shop/orders/order.hpp"
#include "shop/payments/notices.hpp"

namespace orderonce::app {
namespace {

using shop::Kind;
using shop::Product;

constexpr std::string_view kChannel = "practice";
constexpr std::int64_t kSampleStock = 1000;

// The demo reads no settings file and no environment, so that it cannot touch a real shop.
Config demo_config(const DemoOptions& options) {
  const Settings::Environment settings{{"ORDERONCE_LISTEN", fmt::format("127.0.0.1:{}", options.port)},
                                       {"ORDERONCE_ADMIN_LISTEN", fmt::format("127.0.0.1:{}", options.admin_port)},
                                       {"ORDERONCE_DATA_DIR", options.data_dir},
                                       {"ORDERONCE_CHECKOUT_GUESTS", "true"}};
  Config config = Config::read(Settings({}, settings), "");
  config.shop.checkout.is_demo = true;
  const std::filesystem::path mark = config.data_dir / "demo";
  if (std::filesystem::exists(database_file(config)) && !std::filesystem::exists(mark)) {
    throw Fatal(
        fmt::format("{} holds a real shop, whose orders the practice cashier would give away", options.data_dir));
  }
  const auto lock = lock_data_folder(config);
  write_file_durably(mark, "This folder is the demo's. Delete it to start afresh.\n");
  return config;
}

// True if the shop has no card keys yet.
Result<bool> stock_shelves(store::Batch& batch) {
  const std::array samples{
      Product{.sku = "gift-card", .kind = Kind::keys, .name = "Gift card 礼品卡", .price = 1990, .stock = 0},
      Product{.sku = "mouse-pad",
              .kind = Kind::goods,
              .name = "Mouse pad 鼠标垫",
              .price = 2900,
              .stock = kSampleStock,
              .supplied = kSampleStock},
      Product{.sku = "duo-hour",
              .kind = Kind::service,
              .name = "Pro gamer 大神陪玩",
              .price = 4500,
              .commission_bps = 1500,
              .game = "LoL"},
  };
  for (const Product& sample : samples) {
    if (batch.find<Product>(sample.sku) == nullptr) batch.insert(sample).max_quantity = 10;
  }
  if (batch.find<shop::Coupon>("WELCOME") == nullptr) batch.insert(shop::Coupon{.code = "WELCOME", .percent_off = 10});
  return batch.get<Product>("gift-card").supplied == 0;
}

void import_sample_keys(ShopNode& server) {
  std::string file;
  for (int i = 0; i < kSampleStock; ++i) {
    append_base32(file += "DEMO-", random_number(), 12);
    file += '\n';
  }
  Storage& storage = server.node.storage;
  shop::KeyImport import(server.shop, "gift-card", {}, false);
  storage.run(import.load(file));
  storage.run(storage.store.write([&](store::Batch& batch) { return import.finish(batch); }));
}

// Plays the payment channel: it reports the order as paid, under the same transaction id each time.
Task<Result<http::Response>> pay_for_practice(ShopNode& server, const http::Call& call) {
  const std::string& order_no = call.path_values[0];
  const auto order = co_await server.shop.store.read(
      [&](store::Reader& reader) { return shop::read_visible_order(reader, order_no, call.caller.user_id); });
  if (!order) co_return fail(order);
  const channels::Notice notice =
      channels::PaymentNotice{order_no, "practice-" + order_no, order->amount, order->currency};
  const auto result = co_await record_notice(server.shop, server.node.monitor, kChannel, notice);
  if (!result) co_return fail(result);
  co_return http::json_response(200, json::object().field("result", *result).end_object().take());
}

// What the risk log holds about one of the buyer's orders, for the panel that tries to break the shop.
Result<http::Response> show_interceptions(store::Reader& reader, const http::Call& call) {
  const auto order = shop::read_visible_order(reader, call.path_values[0], call.caller.user_id);
  if (!order) return fail(order);
  const auto rows = reader.select<risk::InterceptionRow>("order_no = ? ORDER BY id LIMIT 1000", {order->order_no});
  const auto write = [](json::Writer& out, const risk::InterceptionRow& row) {
    out.field("layer", row.layer).field("count", row.count);
  };
  return http::json_response(200, json::object().objects("data", rows, write).end_object().take());
}

void print_welcome(const Config& config) {
  fmt::print(R"(
The demo shop is open. Press Ctrl+C to close it.

  Checkout   http://{0}/
  API        http://{0}/v1  (described at /openapi.yaml)
  Console    http://{1}/  (log in with ORDERONCE_SECRETS_ADMIN_KEY, from the file below)
  Keys       {2}
  On sale    gift-card, mouse-pad, duo-hour; coupon WELCOME

Open the checkout in a browser, and try to break it.

)",
             config.listen.text(), config.admin_listen.text(), secrets_file(config).string());
  static_cast<void>(std::fflush(stdout));
}

}  // namespace

int demo(const DemoOptions& options) {
  prepare_process_for_serving();
  ShopNode server(demo_config(options));
  Storage& storage = server.node.storage;
  if (storage.run(storage.store.write(stock_shelves))) import_sample_keys(server);
  server.node.api.serve("POST /v1/demo/cashier/{order_no}", http::Role::buyer,
                        [&](http::Call& call) { return pay_for_practice(server, call); });
  server.node.api.read("GET /v1/demo/orders/{order_no}/interceptions", http::Role::buyer, show_interceptions);
  server.run([&] { print_welcome(server.node.config); });
  return 0;
}

}  // namespace orderonce::app
