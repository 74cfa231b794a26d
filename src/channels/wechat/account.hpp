#pragma once

#include <mutex>

#include "channels/link.hpp"
#include "channels/provider.hpp"
#include "channels/rsa.hpp"

namespace orderonce::channels::wechat {

// The keys that WeChat Pay signs with: its public key, its platform certificates, or both while a merchant changes
// over. Safe on any thread.
class Signers {
 public:
  Signers(Settings& settings, const RsaKey& ours);

  // Empty without a public key.
  const std::string& public_key_id() const { return public_key_id_; }
  // For a notice or an answer. `unauthorized` unless it is well signed and fresh.
  Result<void> verify(const http::Headers& headers, std::string_view body);

  // True if the caller should download the certificates now.
  bool take_turn_to_download();
  void replace_certificates(std::vector<Certificate> certificates);

 private:
  std::optional<RsaKey> find(std::string_view serial);

  std::string public_key_id_;
  std::optional<RsaKey> public_key_;
  bool downloads_certificates_ = false;

  std::mutex mutex_;
  std::vector<Certificate> certificates_;
  std::optional<Tick> downloaded_at_;  // none: they are missing, or a serial was seen that is not among them
  std::optional<Tick> tried_at_;
};

// One merchant's settings, and the messages that notices and answers share.
struct Account {
  explicit Account(Settings& settings);

  // What an object of `ciphertext`, `nonce` and `associated_data` holds.
  Result<std::string> decrypt(const json::Value* sealed) const;
  Result<Trade> read_trade(const json::Value& transaction) const;
  Result<RefundNotice> read_refund(const json::Value& refund, std::string_view status_member) const;

  std::string app_id;
  std::string mch_id;
  std::string api_v3_key;
  RsaKey private_key;
  std::string certificate_serial;
  Signers signers;
  LinkSettings link;
};

std::shared_ptr<Provider> make_provider(Account& account);

}  // namespace orderonce::channels::wechat
