#include "risk/monitor.hpp"

namespace orderonce::risk {
namespace {

constexpr std::string_view kInterceptions = R"(CREATE TABLE interceptions (
  id {int} PRIMARY KEY,
  user_id {name} NOT NULL,
  address {name} NOT NULL,
  request_no {key} NOT NULL,
  order_no {name} NOT NULL,
  route {text} NOT NULL,
  reason {name} NOT NULL,
  layer {name} NOT NULL,
  cause {name} NOT NULL,
  times {int} NOT NULL
) {table})";

constexpr std::string_view kAlerts = R"(CREATE TABLE alerts (
  id {int} PRIMARY KEY,
  kind {name} NOT NULL,
  user_id {name} NOT NULL,
  order_no {name} NOT NULL,
  detail {text} NOT NULL
) {table})";

}  // namespace

const store::Schema& risk_schema() {
  static const store::Schema::Migration first{
      kInterceptions,
      "CREATE INDEX interceptions_by_buyer ON interceptions (user_id, id)",
      kAlerts,
      "CREATE INDEX alerts_by_buyer ON alerts (user_id, id)",
  };
  static const store::Schema::Migration by_order{
      "CREATE INDEX interceptions_by_order ON interceptions (order_no, id)",
      "CREATE INDEX alerts_by_order ON alerts (order_no, id)",
  };
  static const store::Schema schema{"risk", {first, by_order}};
  return schema;
}

}  // namespace orderonce::risk
