#pragma once

#include <set>
#include <unordered_map>

#include "scene.hpp"

// What the shop should hold, kept with none of its code. It follows the committed rows, and judges each change by
// what buyers, channels and operators have asked for.
namespace orderonce::sim {

constexpr Millis kRepeatWindow = 2s;
constexpr Millis kPayWithin = 6s;
constexpr Millis kLateGrace = 4s;

struct Ware {
  std::string sku;
  std::string kind;
  std::int64_t price = 0;
  bool is_limited = false;
  std::int64_t commission_bps = 0;
  std::int64_t supplied = 0;  // counted from when an operator first asks
  std::int64_t held = 0;
};

struct Voucher {
  std::string code;
  std::int64_t percent_off = 0;
  std::int64_t max_uses = 0;
  std::int64_t per_user = 0;
  std::int64_t uses = 0;
  std::map<std::string, std::int64_t> uses_by_buyer;
};

struct Line {
  Ware* ware;
  std::int64_t quantity;
};

// One content under one key. Its number travels in the order's metadata.
struct Wish {
  std::string buyer;
  std::string key;
  std::vector<Line> lines;  // in the catalogue's order
  Voucher* voucher = nullptr;
  std::string provider;
  std::string repeat_of;
  bool expects_wrong_amount = false;
  int tries_not_refused = 0;

  const std::string& kind() const { return lines.front().ware->kind; }
  std::int64_t amount() const;
  std::int64_t units() const;
  std::string purchase() const;
};

// A stored order.
struct Sale {
  struct State {
    std::string status;
    std::string provider;
    std::int64_t refunded = 0;
    std::int64_t refunding = 0;
    bool is_paid = false;
    bool is_completed = false;
    bool has_failed = false;

    bool is_closed_unpaid() const { return status == "cancelled" || status == "expired"; }
    bool holds_stock() const { return !status.empty() && !is_closed_unpaid() && !has_failed; }
  };

  std::string order_no;
  const Wish* wish;
  Instant created_at;
  std::uint64_t made_at_step = 0;
  State state;
  State before;  // the commit that is being judged
  std::uint64_t left_pending_at_step = 0;
  bool was_ever_called_off = false;
  int payments = 0;
  int deliveries = 0;
  std::set<std::string> refunds;

  // What was asked and told.
  bool was_asked_to_cancel = false;
  std::size_t refunds_asked = 0;
  std::string accepted_by;
  std::vector<std::string> card_keys;
};

// One report of a payment. A transaction that is reported with two amounts is two.
struct Transfer {
  std::string order_no;
  bool must_mismatch = false;
  std::string result;  // as stored
  std::uint64_t recorded_at_step = 0;

  static std::string name_for(std::string_view transaction, std::int64_t amount) {
    return fmt::format("{} of {}", transaction, amount);
  }
};

class ShopModel {
 public:
  ShopModel(World& world, const Plan& plan, DatabaseServer& database);
  ShopModel(const ShopModel&) = delete;
  ShopModel& operator=(const ShopModel&) = delete;
  ~ShopModel() { database_.on_commit = nullptr; }

  Sale* find_sale(const std::string& order_no);
  const Sale* sale_under_key(const Wish& wish) const;
  // Whether it may still have stood in the way of the same purchase at that moment.
  bool may_block(const Sale& sale, const Moment& moment) const;
  // For an event that a receiver has taken. True if it is the first time.
  bool take_event(const std::string& id, const std::string& body, const json::Value& event);
  std::string unfinished_work() const;

  std::deque<Ware> wares;
  std::deque<Voucher> vouchers;
  std::deque<Wish> wishes;
  std::deque<Sale> sales;
  std::unordered_map<std::string, Transfer> transfers;  // those with a valid signature

 private:
  struct Commit;

  void judge_commit();
  void note_order(Commit& commit, store::Cells row);
  Sale& note_new_order(store::Cells row);
  void judge_step(Sale& sale);
  void move_holdings(const Sale& sale, std::int64_t sign);
  void judge_holdings(const Wish& wish);
  void judge_repeat(const Sale& sale);
  void judge_payment(const Commit& commit, const std::string& name, const std::string& result, const std::string& key);
  void await_event(const std::string& subject, std::string_view type);

  World& world_;
  Report& report_ = world_.report;
  Millis skew_;
  DatabaseServer& database_;
  std::unordered_map<std::string, Sale*> by_number_;
  std::unordered_map<std::string, Sale*> by_key_;
  std::unordered_map<std::string, std::vector<const Sale*>> by_purchase_;  // oldest first
  std::unordered_map<std::string, std::string> event_ids_;                 // by subject and type; empty until it comes
  std::unordered_map<std::string, std::size_t> event_bodies_;              // their hashes, by id
  std::int64_t events_awaited_ = 0;
};

}  // namespace orderonce::sim
