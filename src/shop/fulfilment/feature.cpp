#include "shop/features.hpp"
#include "shop/fulfilment/routes.hpp"

namespace orderonce::shop {
namespace {

constexpr std::string_view kLedger = R"(CREATE TABLE ledger (
  id {int} PRIMARY KEY,
  order_id {int} NOT NULL,
  ordinal {int} NOT NULL,
  order_no {name} NOT NULL,
  provider_id {name} NOT NULL,
  net {int} NOT NULL,
  commission {int} NOT NULL,
  earning {int} NOT NULL
) {table})";

void install_fulfilment(const Shop& /*shop*/, guard::Api& api, store::Jobs& /*jobs*/) {
  add_fulfilment_steps(api);
  add_statement_routes(api);
}

}  // namespace

Feature fulfilment_feature() {
  const store::Schema::Migration first{
      kLedger,
      "CREATE UNIQUE INDEX ledger_by_order ON ledger (order_id, ordinal)",
      // With the earning, so that a balance is summed from the index alone.
      "CREATE INDEX ledger_by_provider ON ledger (provider_id, id, earning)",
  };
  return {.schema = {"fulfilment", {first}}, .checks = fulfilment_checks(), .install = install_fulfilment};
}

}  // namespace orderonce::shop
