#pragma once

#include "guard/guard.hpp"
#include "http/router.hpp"
#include "shop/shop.hpp"

namespace orderonce::shop {

// Records a verified notice and acts on it, in one transaction. A copy of a recorded one changes nothing.
Task<Result<channels::NoticeResult>> record_notice(const Shop& shop, guard::Observer& observer,
                                                   std::string_view channel, const channels::Notice& notice);

// The same change for a payment that a query found.
Task<Result<void>> record_found_payment(const Shop& shop, std::string_view channel,
                                        const channels::PaymentNotice& payment);

Task<Result<http::Response>> receive_notice(const Shop& shop, guard::Observer& observer, const http::Call& call);

}  // namespace orderonce::shop
