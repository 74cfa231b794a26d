#include <algorithm>
#include <map>

#include "app/console/order_views.hpp"
#include "events/routes.hpp"
#include "guard/actions.hpp"
#include "risk/alerts.hpp"
#include "risk/interceptions.hpp"
#include "shop/orders/order.hpp"
#include "shop/payments/rows.hpp"

namespace orderonce::console {
namespace {

// Of each kind, the first so many. A script can repeat one order for days.
constexpr std::int64_t kMaxEntries = 100;

class Timeline {
 public:
  Timeline(store::Reader& reader, const shop::Order& order) : reader_(reader), order_(order) {}

  // The rows that name the order in that column, each under the member `kind`.
  template <class Row, class Write>
  std::vector<Row> add_rows(std::string_view kind, const std::string& column, store::Cell value, Write write) {
    auto rows = reader_.select<Row>(column + " = ? ORDER BY id LIMIT ?", {value, kMaxEntries + 1});
    cut(rows);
    for (const Row& row : rows) {
      json::Writer out = begin_entry(row.id, kind);
      entries_.emplace(row.id, out.name(kind).raw(json::object_of(row, write)).end_object().take());
    }
    return rows;
  }

  // A step is kept with its order for good. Its event is shown for as long as that is kept.
  void add_steps(events::Configured receivers, Id payment_id) {
    std::vector<shop::Step> steps = steps_of_order(payment_id);
    cut(steps);
    for (const shop::Step& step : steps) {
      const auto event = events::find_order_event(reader_, order_.order_no, step.type, step.event_id);
      const Id id = event ? event->event_id() : step.event_id;
      json::Writer out = begin_entry(id, "step");
      out.name("step").begin_object().field("type", step.type).name("event");
      out.raw(event ? events::event_with_deliveries(reader_, receivers, *event) : "null");
      entries_.emplace(id, out.end_object().end_object().take());
    }
  }

  std::string reply() const {
    json::Writer out = json::object();
    out.name("data").begin_array();
    for (const auto& [id, text] : entries_) out.raw(text);
    return out.end_array().field("has_more", has_more_).end_object().take();
  }

 private:
  static json::Writer begin_entry(Id id, std::string_view kind) {
    json::Writer out = json::object();
    out.field("at", time_of(id)).field("kind", kind);
    return out;
  }

  template <class Row>
  void cut(std::vector<Row>& rows) {
    has_more_ |= std::ssize(rows) > kMaxEntries;
    rows.resize(std::min<std::size_t>(rows.size(), kMaxEntries));
  }

  // The three that the order does not note have an id just before their event's.
  std::vector<shop::Step> steps_of_order(Id payment_id) const {
    std::vector<shop::Step> steps{{order_.id, "order.created"}};
    if (order_.paid_at) steps.push_back({payment_id != 0 ? payment_id : order_.id, "order.paid"});
    if (order_.completed_at) {
      const bool is_with_payment = order_.completed_at == order_.paid_at;
      steps.push_back({is_with_payment ? steps.back().event_id : first_id_at(*order_.completed_at), "order.completed"});
    }
    std::ranges::copy(order_.noted_steps(), std::back_inserter(steps));
    return steps;
  }

  store::Reader& reader_;
  const shop::Order& order_;
  std::multimap<Id, std::string> entries_;
  bool has_more_ = false;
};

}  // namespace

Result<http::Response> show_timeline(events::Configured receivers, store::Reader& reader, const http::Call& call) {
  const auto order = shop::read_visible_order(reader, call.path_values[0], "");
  if (!order) return fail(order);
  Timeline timeline(reader, *order);
  const auto payments = timeline.add_rows<shop::Payment>("payment", "order_id", order->id, shop::write_payment);
  const auto paying = std::ranges::find(payments, order->payment_key, &shop::Payment::payment_key);
  timeline.add_steps(receivers, paying != payments.end() ? paying->id : 0);
  timeline.add_rows<shop::Refund>("refund", "order_id", order->id, [&](json::Writer& out, const shop::Refund& refund) {
    shop::write_refund(out, refund);
    out.field("currency", shop::currency_of_payment(reader, refund.payment_key));
  });
  timeline.add_rows<risk::InterceptionRow>("repeat", "order_no", order->order_no, risk::write_interception);
  timeline.add_rows<guard::Action>("action", "order_no", order->order_no, guard::write_action);
  timeline.add_rows<risk::Alert>("alert", "order_no", order->order_no, risk::write_alert);
  return http::json_response(200, timeline.reply());
}

}  // namespace orderonce::console
