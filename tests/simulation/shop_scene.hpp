#pragma once

#include "core/crypto.hpp"
#include "shop_model.hpp"

namespace orderonce::sim {

// Buyers, a payment channel, providers, the merchant with its receiver of events, and operators.
class ShopScene final : public Scene {
 public:
  ShopScene(World& given_world, const Plan& given_plan, DatabaseServer& database);
  ShopScene(const ShopScene&) = delete;
  ShopScene& operator=(const ShopScene&) = delete;
  ~ShopScene() override { end(); }

  std::string settings() const override;
  Task<> prepare() override;
  Task<> next_story() override;
  Task<std::string> unfinished_work() override { co_return model_.unfinished_work(); }
  Task<> check_the_end() override;

 private:
  static constexpr std::string_view kChannelKey = "the simulated channel's signing key";
  static constexpr std::array<std::string_view, 3> kProviders{"ann", "bo", "chen"};

  // shop_buyers.cpp
  Wish draw_wish();
  Task<> buy(Wish wish);
  Task<Reply> place(Wish content);
  void judge_order_reply(Wish& wish, const Reply& reply);
  Task<> follow(Sale& sale);
  Task<> cancel(Sale& sale);
  SharedCall call_to_read(Sale& sale);
  void judge_card_keys(Sale& sale, const Reply& reply);

  // shop_channel.cpp
  Task<> pay(Sale& sale);
  Task<> pay_wrongly(Sale& sale);
  Task<> report_payment(std::string order_no, std::string transaction, std::int64_t amount, bool must_mismatch);
  Task<> pay_out(std::string refund_no);
  SharedCall notice(std::string_view kind, std::string body, const Mac& key);
  Task<http::Response> receive_event(const http::Request& request);

  // shop_staff.cpp
  Task<> fulfil(Sale& sale);
  Task<> accept(Sale& sale, std::string_view provider);
  Task<> refund(Sale& sale, std::int64_t amount);
  Task<> supply(Ware& ware);
  Task<> issue_coupon();
  Task<> resolve_cases();

  // shop_scene.cpp
  Task<> check_ledgers();
  // A POST by the merchant on that order.
  static SharedCall step(std::string_view action, const Sale& sale, std::string body = {});
  std::string new_name(std::string_view kind) { return fmt::format("{}-{}", kind, ++names_); }

  ShopModel model_;
  Mac channel_key_{std::string(kChannelKey)};
  std::vector<Voucher*> vouchers_on_offer_;
  std::unordered_map<std::string, const Sale*> card_keys_;     // all that were imported, and who has each
  std::unordered_map<std::string, const Wish*> acknowledged_;  // by order number
  std::int64_t names_ = 0;
};

}  // namespace orderonce::sim
