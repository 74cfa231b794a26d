#include "core/metrics.hpp"
#include "shop/features.hpp"
#include "shop/payments/cases.hpp"
#include "shop/payments/checks.hpp"
#include "shop/payments/notices.hpp"
#include "shop/payments/refunds.hpp"
#include "shop/payments/routes.hpp"

namespace orderonce::shop {
namespace {

using guard::KeyRule;
using http::Role;

constexpr std::string_view kPayments = R"(CREATE TABLE payments (
  id {int} PRIMARY KEY,
  payment_key {key} NOT NULL,
  channel {name} NOT NULL,
  transaction_id {name} NOT NULL,
  order_no {name} NOT NULL,
  order_id {int},
  amount {int} NOT NULL,
  currency {name} NOT NULL,
  result {name} NOT NULL
) {table})";

constexpr std::string_view kRefunds = R"(CREATE TABLE refunds (
  id {int} PRIMARY KEY,
  refund_no {name} NOT NULL,
  order_id {int} NOT NULL,
  payment_key {key} NOT NULL,
  channel {name} NOT NULL,
  amount {int} NOT NULL,
  surplus {int} NOT NULL,
  status {name} NOT NULL,
  accepted {int} NOT NULL,
  due_at {int},
  waiting_since {int},
  retried_at {int},
  sent_at {int},
  refusal {text} NOT NULL,
  applied_failures {text} NOT NULL,
  marked_paid {int} NOT NULL
) {table})";

constexpr std::string_view kAttempts = R"(CREATE TABLE attempts (
  attempt_no {name} PRIMARY KEY,
  order_id {int} NOT NULL,
  channel {name} NOT NULL,
  method {name} NOT NULL,
  payer {name} NOT NULL,
  subject {text} NOT NULL,
  expires_at {int} NOT NULL,
  state {name} NOT NULL,
  state_since {int} NOT NULL,
  how_to_pay {text} NOT NULL,
  creator {int} NOT NULL,
  creating_until {int} NOT NULL,
  due_at {int}
) {keyed_table})";

constexpr std::string_view kCases = R"(CREATE TABLE cases (
  id {int} PRIMARY KEY,
  kind {name} NOT NULL,
  subject {key} NOT NULL,
  order_no {name} NOT NULL,
  amount {int} NOT NULL,
  detail {text} NOT NULL,
  state {name} NOT NULL,
  action_taken {name},
  note {text} NOT NULL,
  resolved_at {int}
) {table})";

Task<Result<bool>> measure_cases(store::Store& store) {
  return store.read([](store::Reader& reader) -> Result<bool> {
    metrics::gauge("orderonce_cases_open", "Payments and refunds that wait for an operator")
        .Set(static_cast<double>(reader.integer("SELECT COUNT(*) FROM cases WHERE state = ?", {CaseState::open})));
    return false;
  });
}

void install_payments(const Shop& shop, guard::Api& api, store::Jobs& jobs) {
  api.serve("POST /v1/callbacks/{channel}", Role::anyone,
            [&](http::Call& call) { return receive_notice(shop, api.guard().observer, call); });
  api.write("POST /v1/orders/{order_no}/payments", Role::buyer, KeyRule::optional,
            [&](http::Call& call, Fields& body) { return start_payment(shop, call, body); });
  api.read("GET /v1/orders/{order_no}/payments", Role::buyer, list_attempts);
  api.write("POST /v1/orders/{order_no}/refunds", Role::merchant, KeyRule::required, request_refund);
  api.read("GET /admin/v1/cases", Role::admin, list_cases);
  api.write("POST /admin/v1/cases/{id}/resolve", Role::admin, KeyRule::optional, resolve_case);
  add_follow_up_jobs(shop, jobs);
  jobs.on_every_node("measure cases", 2s, [&] { return measure_cases(shop.store); });
}

}  // namespace

Feature payments_feature() {
  const store::Schema::Migration first{
      kPayments,
      "CREATE UNIQUE INDEX payments_by_key ON payments (payment_key)",
      "CREATE INDEX payments_by_order ON payments (order_id)",
      kRefunds,
      "CREATE INDEX refunds_by_order ON refunds (order_id)",
      "CREATE INDEX refunds_by_call ON refunds (channel, due_at) {partial} due_at IS NOT NULL",
      "CREATE INDEX refunds_by_wait ON refunds (waiting_since) {partial} waiting_since IS NOT NULL",
      kAttempts,
      "CREATE INDEX attempts_by_call ON attempts (channel, due_at) {partial} due_at IS NOT NULL",
      kCases,
      "CREATE UNIQUE INDEX cases_by_subject ON cases (subject, kind)",
      "CREATE INDEX cases_by_state ON cases (state)",
  };
  return {.schema = {"payments", {first}}, .checks = payment_checks(), .install = install_payments};
}

}  // namespace orderonce::shop
