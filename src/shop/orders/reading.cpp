#include <fmt/core.h>

#include "guard/lists.hpp"
#include "shop/card_keys/delivery.hpp"
#include "shop/orders/buyer.hpp"
#include "shop/orders/routes.hpp"
#include "shop/payments/rows.hpp"

namespace orderonce::shop {
namespace {

// How many of a buyer's orders one page looks through for those of one status.
constexpr int kMaxOrdersWalked = 5000;
// Besides those that begin with an underscore, which clients add against caches.
constexpr auto kListParameters = names("request_no", "status", "user_id", "limit", "cursor");

struct Filter {
  std::string_view user_id;
  std::string_view request_no;
  std::optional<Status> status;
};

// What a walk along a buyer's orders needs of those that it passes by.
struct Link {
  static constexpr store::TableSpec kTable = Order::kTable;

  Id id = 0;
  Id previous_id = 0;
  Status status = Status::pending;

  store::Key key() const { return id; }
  void columns(store::Columns& column) {
    column.fixed("id", id).fixed("previous_id", previous_id).changing("status", status);
  }
};

template <class Row>
Row on_chain(store::Reader& reader, Id id) {
  auto row = reader.find<Row>(id);
  if (!row) throw std::runtime_error("the chain of a buyer's orders is broken");
  return std::move(*row);
}

std::vector<Order> with_request_no(store::Reader& reader, const Filter& filter, const http::Page& page) {
  const std::string first = request_key_for(filter.request_no, filter.user_id);
  // With no buyer named, all that begin with the key and a tab. No UTF-8 text sorts after 0xFF.
  const std::string last = filter.user_id.empty() ? first + '\xFF' : first;
  const std::string_view status = filter.status ? name_of(*filter.status) : "";
  // "+ 0" keeps the planners from reading all orders by id to save the sort.
  return reader.select<Order>(
      "request_key BETWEEN ? AND ? AND (? = '' OR status = ?) AND id + 0 < ? ORDER BY id + 0 DESC LIMIT ?",
      {first, last, status, status, page.before, page.rows_to_read()});
}

Result<http::Response> list_of_buyer(store::Reader& reader, const Filter& filter, const http::Page& page) {
  Id next = 0;
  if (page.after.empty()) {
    next = reader.find<Buyer>(std::string(filter.user_id)).value_or(Buyer{}).last_order_id;
  } else if (const auto last_shown = reader.find<Order>(page.before);
             last_shown && last_shown->user_id == filter.user_id) {
    next = last_shown->previous_id;
  } else {
    return fail(Code::invalid_request, "cursor must be the next_cursor of an earlier page");
  }

  json::Writer out = json::object();
  out.name("data").begin_array();
  Id last_seen = 0;
  for (std::int64_t shown = 0, walked = 0; next != 0 && shown < page.limit && walked < kMaxOrdersWalked; ++walked) {
    last_seen = next;
    if (filter.status) {
      const auto link = on_chain<Link>(reader, last_seen);
      next = link.previous_id;
      if (link.status != filter.status) continue;
    }
    const auto order = on_chain<Order>(reader, last_seen);
    next = order.previous_id;
    write_order(out.begin_object(), order);
    out.end_object();
    ++shown;
  }
  out.end_array().field_or_null("next_cursor", next != 0 ? http::Page::cursor_at(last_seen) : "");
  return http::json_response(200, out.end_object().take());
}

}  // namespace

Result<http::Response> show_order(const Shop& shop, store::Reader& reader, const http::Call& call) {
  const auto visible = read_visible_order(reader, call.path_values[0], call.caller.user_id);
  if (!visible) return fail(visible);
  const Order& order = *visible;

  json::Writer out = json::object();
  write_order(out, order);
  out.field("paid_at", order.paid_at).field("left_to_refund", order.left_to_refund()).name("keys").begin_array();
  for (const std::string& key : delivered_keys(shop, reader, order)) out.value(key);
  out.end_array()
      .objects("payments", reader.select<Payment>("order_id = ? ORDER BY id", {order.id}), write_payment)
      .objects("refunds", reader.select<Refund>("order_id = ? ORDER BY id", {order.id}), write_refund);
  return http::json_response(200, out.end_object().take());
}

Result<http::Response> list_orders(store::Reader& reader, const http::Call& call) {
  // An empty or misspelt filter would list every order, and a backend that looks for its lost one would take the first.
  for (const auto& [name, value] : call.query) {
    if (value.empty() && (name == "request_no" || name == "user_id"))
      return fail(Code::invalid_request, name + " is empty");
    if (std::ranges::contains(kListParameters, name) || name.starts_with('_')) continue;
    return fail(Code::invalid_request,
                fmt::format("{} is not known; orders are listed by request_no, status and user_id", name));
  }
  const auto page = http::Page::newest_first(call.query);
  if (!page) return fail(page);
  const std::string_view caller = call.caller.user_id;
  const std::string_view buyer = call.query.find("user_id").value_or(caller);
  if (!caller.empty() && buyer != caller) return fail(Code::forbidden, "user_id names another buyer");
  const std::string_view status = call.query.find("status").value_or("");
  const Filter filter{buyer, call.query.find("request_no").value_or(""), from_name<Status>(status)};
  if (!status.empty() && !filter.status) return fail(Code::invalid_request, "status must be " + choices<Status>());
  if (filter.request_no.contains('\t')) return fail(Code::invalid_request, "request_no must be printable ASCII");

  if (!filter.request_no.empty()) return page->respond(with_request_no(reader, filter, *page), write_order);
  if (!filter.user_id.empty()) return list_of_buyer(reader, filter, *page);
  const auto wanted = filter.status ? std::optional(status) : std::nullopt;
  return page->respond(guard::read_page<Order>(reader, *page, {.filter = "status"}, wanted), write_order);
}

}  // namespace orderonce::shop
