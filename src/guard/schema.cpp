#include "guard/guard.hpp"

namespace orderonce::guard {
namespace {

constexpr std::string_view kReplies = R"(CREATE TABLE replies (
  scoped_key {digest} NOT NULL PRIMARY KEY,
  content {digest} NOT NULL,
  status {int} NOT NULL,
  body {text} NOT NULL,
  order_no {name} NOT NULL,
  created_at {int} NOT NULL,
  ages_from {int}
) {table})";

constexpr std::string_view kActions = R"(CREATE TABLE actions (
  id {int} PRIMARY KEY,
  action {text} NOT NULL,
  actor {name} NOT NULL,
  address {name} NOT NULL,
  order_no {name} NOT NULL,
  result {text} NOT NULL
) {table})";

}  // namespace

const store::Schema& guard_schema() {
  static const store::Schema::Migration first{
      kReplies,
      "CREATE INDEX replies_by_age ON replies (ages_from)",
      kActions,
      "CREATE INDEX actions_by_order ON actions (order_no)",
  };
  static const store::Schema schema{"guard", {first}};
  return schema;
}

}  // namespace orderonce::guard
