#pragma once

#include "channels/link.hpp"
#include "channels/provider.hpp"
#include "channels/rsa.hpp"

namespace orderonce::channels::alipay {

// One application's settings.
struct Account {
  explicit Account(Settings& settings);

  std::string app_id;
  std::string seller_id;
  RsaKey private_key;
  RsaKey alipay_key;
  std::string app_cert_sn;  // these two are empty in key mode
  std::string root_cert_sn;
  std::string return_url;
  std::string precreate_product_code;
  LinkSettings link;
};

// The fields of a request or a notice, in the order in which they are signed.
using Form = std::map<std::string, std::string, std::less<>>;
std::string text_to_sign(const Form& form);

// From the members that notices and the answers to queries share.
Result<Trade> read_trade(const std::function<std::string(std::string_view)>& member);

std::shared_ptr<Provider> make_provider(const Account& account);

}  // namespace orderonce::channels::alipay
