#include <algorithm>

#include "app/console/order_views.hpp"
#include "core/text.hpp"
#include "shop/card_keys/rows.hpp"
#include "shop/orders/buyer.hpp"
#include "shop/payments/attempts.hpp"
#include "shop/payments/rows.hpp"

namespace orderonce::console {
namespace {

// For each way to match. Many buyers may have used one key, and one buyer may have many orders.
constexpr std::int64_t kMaxMatches = 20;

enum class MatchedBy : std::uint8_t { order_no, refund_no, attempt_no, transaction_id, card_key, request_no, user_id };
constexpr auto names_of(MatchedBy /*tag*/) {
  return names("order_no", "refund_no", "attempt_no", "transaction_id", "card_key", "request_no", "user_id");
}

// Tries a text as each thing that leads to an order, since an operator has only what a buyer pasted.
class Search {
 public:
  Search(store::Reader& reader, std::string_view text) : reader_(reader), text_(text) {}

  void by_number() {
    // Our numbers have capitals only, so one that was read out on the phone may be typed in either case.
    std::string number = text_;
    std::ranges::transform(number, number.begin(), [](char c) { return c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c; });
    if (const auto order = shop::read_visible_order(reader_, number, "")) add(MatchedBy::order_no, *order);
    const auto refund = reader_.find<shop::Refund>(id_in_public_number(number).value_or(0));
    if (refund && refund->refund_no == number) add(MatchedBy::refund_no, refund->order_id);
    if (const auto attempt = reader_.find<shop::Attempt>(number)) add(MatchedBy::attempt_no, attempt->order_id);
  }

  void by_transaction() {
    for (shop::Payment& payment : starting_with_text<shop::Payment>("payment_key")) {
      if (payment.order_id) {
        add(MatchedBy::transaction_id, *payment.order_id);
      } else {
        stray_payments_.push_back(std::move(payment));
      }
    }
  }

  void by_card_key(const Mac& digests) {
    const auto known = reader_.find<shop::KeyDigest>(digests.digest(text_));
    const auto delivery = known ? reader_.find<shop::Delivery>(known->key_id) : std::nullopt;
    if (delivery) add(MatchedBy::card_key, delivery->order_id);
  }

  void by_request_no() {
    for (const shop::Order& order : starting_with_text<shop::Order>("request_key")) add(MatchedBy::request_no, order);
  }

  void by_buyer() {
    Id next = reader_.find<shop::Buyer>(text_).value_or(shop::Buyer{}).last_order_id;
    for (std::int64_t walked = 0; next != 0 && walked < kMaxMatches; ++walked) {
      const shop::Order order = reader_.find<shop::Order>(next).value_or(shop::Order{});
      if (order.user_id == text_) add(MatchedBy::user_id, order);
      next = order.previous_id;
    }
    has_more_ |= next != 0;
  }

  std::string reply() const {
    json::Writer out = json::object();
    out.objects("data", matches_, [](json::Writer& entry, const Match& match) {
      shop::write_order(entry.field("matched_by", match.by), match.order);
    });
    out.objects("stray_payments", stray_payments_, shop::write_payment).field("has_more", has_more_);
    return out.end_object().take();
  }

 private:
  struct Match {
    MatchedBy by;
    shop::Order order;
  };

  // The rows whose unique column is the text, a tab, and anything. A line feed is the byte after the tab.
  template <class Row>
  std::vector<Row> starting_with_text(const std::string& column) {
    auto rows = reader_.select<Row>(column + " > ? AND " + column + " < ? ORDER BY " + column + " LIMIT ?",
                                    {text_ + '\t', text_ + '\n', kMaxMatches + 1});
    has_more_ |= std::ssize(rows) > kMaxMatches;
    rows.resize(std::min<std::size_t>(rows.size(), kMaxMatches));
    return rows;
  }

  void add(MatchedBy by, const shop::Order& order) {
    if (std::ranges::none_of(matches_, [&](const Match& match) { return match.order.id == order.id; })) {
      matches_.push_back({by, order});
    }
  }

  void add(MatchedBy by, Id order_id) {
    if (const auto order = reader_.find<shop::Order>(order_id)) add(by, *order);
  }

  store::Reader& reader_;
  std::string text_;
  std::vector<Match> matches_;
  std::vector<shop::Payment> stray_payments_;
  bool has_more_ = false;
};

}  // namespace

Result<http::Response> search_orders(const shop::Shop& shop, store::Reader& reader, const http::Call& call) {
  const auto body = json::parse(call.request.body, 10);
  if (!body) return fail(body);
  Fields fields(*body);
  // Not `Fields::text`, which refuses the tabs that a card key may hold.
  const json::Value* given = fields.optional_value("text");
  const bool is_text = given != nullptr && given->type == json::Value::Type::string;
  const std::string_view text = is_text ? trim_unicode(given->text) : "";
  if (text.empty()) fields.reject("text", "must be a string that is not empty");
  if (auto read = fields.finish(); !read) return fail(read);

  Search search(reader, text);
  search.by_card_key(shop.key_digests);
  if (is_printable(text)) {
    search.by_number();
    search.by_transaction();
    search.by_request_no();
    search.by_buyer();
  }
  return http::json_response(200, search.reply());
}

}  // namespace orderonce::console
