#pragma once

#include "events/receivers.hpp"
#include "guard/api.hpp"
#include "shop/shop.hpp"

// What the console shows of the order service alone. Each reply takes a few look-ups by index, whatever the number
// of orders.
namespace orderonce::console {

Result<http::Response> search_orders(const shop::Shop& shop, store::Reader& reader, const http::Call& call);
Result<http::Response> show_timeline(events::Configured receivers, store::Reader& reader, const http::Call& call);

inline void add_order_views(const shop::Shop& shop, events::Configured receivers, guard::Api& api) {
  // A POST, since the text may be a card key, which must stay out of URLs.
  api.read("POST /admin/v1/orders/search", http::Role::admin,
           [&shop](store::Reader& reader, const http::Call& call) { return search_orders(shop, reader, call); });
  api.read("GET /admin/v1/orders/{order_no}/timeline", http::Role::admin,
           [=](store::Reader& reader, const http::Call& call) { return show_timeline(receivers, reader, call); });
}

}  // namespace orderonce::console
