#pragma once

#include "channels/channel.hpp"
#include "core/crypto.hpp"
#include "core/settings.hpp"
#include "core/workers.hpp"
#include "shop/checkout/settings.hpp"
#include "store/store.hpp"

namespace orderonce::shop {

struct ShopSettings {
  std::string currency = "CNY";
  Millis repeat_window = 10s;
  Millis pay_within = 15min;
  Millis late_grace = 24h;
  Millis accept_within = 30min;
  std::int64_t low_stock = 5;
  std::int64_t unpaid_orders = 5;
  std::int64_t unpaid_per_address = 20;
  bool allows_guests = false;
  CheckoutSettings checkout;
  channels::Channels channels;
  Millis query_after = 10s;
  Millis refund_overdue = 72h;

  static ShopSettings read(Settings& settings);
};

// What the shop's routes and jobs work with.
struct Shop {
  Shop(const ShopSettings& shop_settings, store::Store& shop_store, Workers& shop_workers, const MasterKey& master)
      : settings(shop_settings),
        store(shop_store),
        workers(shop_workers),
        key_sealer(key_sealer_from(master)),
        key_digests(master.mac("card key digest")),
        providers(channels::connect_all(settings.channels)) {}

  static Sealer key_sealer_from(const MasterKey& master) { return master.sealer("card key"); }

  const ShopSettings& settings;
  store::Store& store;
  Workers& workers;
  Sealer key_sealer;
  Mac key_digests;
  channels::Providers providers;
};

}  // namespace orderonce::shop
