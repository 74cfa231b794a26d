#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/settings.hpp"

struct evp_pkey_st;

namespace orderonce::channels {

// RSASSA-PKCS1-v1_5 with SHA-256, and signatures in base64, as both channels use it. Safe on any thread.
class RsaKey {
 public:
  // PEM or bare base64, of PKCS#8, PKCS#1 or SPKI, wrapped in any way. None for another kind, or under 2048 bits.
  static std::optional<RsaKey> parse_private(std::string_view text);
  static std::optional<RsaKey> parse_public(std::string_view text);

  std::string sign(std::string_view message) const;
  bool verifies(std::string_view message, std::string_view signature) const;
  bool pairs_with(const RsaKey& other) const;

 private:
  friend struct Certificate;

  // Takes the key over, also when it is not fit.
  static std::optional<RsaKey> adopt(evp_pkey_st* key);

  std::shared_ptr<evp_pkey_st> key_;
};

struct Certificate {
  std::optional<RsaKey> key;
  std::string serial;     // in capital hex, as WeChat Pay names it
  std::string alipay_sn;  // the MD5 of its issuer and serial, as Alipay names it
  bool is_signed_with_rsa = false;

  // All that a PEM text holds.
  static std::vector<Certificate> parse_all(std::string_view pem);
};

// Key material from the settings: pasted into `name`, or in the file that `name`_file names. Whatever is wrong with
// it stops the start, with the name of the setting.
class KeySetting {
 public:
  KeySetting(Settings& settings, std::string name);

  bool is_given() const { return text_.has_value(); }
  RsaKey private_key() const;
  // The channel's own key, so one that pairs with ours is the wrong one.
  RsaKey channel_key(const RsaKey& ours) const;
  // The first certificate, which must be for our key.
  Certificate own_certificate(const RsaKey& ours) const;
  // At least one.
  std::vector<Certificate> certificates() const;

  [[noreturn]] void reject(std::string_view why) const { settings_.reject(name_, why); }

 private:
  const std::string& text() const;

  Settings& settings_;
  std::string name_;
  std::optional<std::string> text_;
};

}  // namespace orderonce::channels
