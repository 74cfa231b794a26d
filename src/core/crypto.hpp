#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace orderonce {

std::string random_bytes(std::size_t size);
std::uint64_t random_number();
std::string sha256(std::string_view bytes);
// Takes a time that does not depend on where the two differ.
bool secrets_equal(std::string_view left, std::string_view right);

// HMAC-SHA256 under one long-lived key. Safe on any thread.
class Mac {
 public:
  explicit Mac(std::string_view key);

  // All 32 bytes.
  std::string sign(std::string_view message) const;
  // The first 16 bytes: enough to stand for the message in an index, without giving it away.
  std::string digest(std::string_view message) const;

 private:
  struct Keyed;

  std::shared_ptr<const Keyed> keyed_;
};

// AES-256-GCM with a random nonce for each text. Safe on any thread.
class Sealer {
 public:
  explicit Sealer(std::string key) : key_(std::move(key)) {}

  // `context` is authenticated but not stored, so that a sealed text cannot be moved to another row.
  std::string seal(std::string_view text, std::string_view context) const;
  std::optional<std::string> open(std::string_view sealed, std::string_view context) const;

 private:
  std::string key_;
};

// AES-256-GCM as others send it: a 32-byte key, a 12-byte nonce, and the tag at the end of the ciphertext.
std::optional<std::string> open_aes_gcm(std::string_view key, std::string_view nonce, std::string_view context,
                                        std::string_view ciphertext);

// Gives each purpose its own key, so that nothing signed for one is valid for another.
class MasterKey {
 public:
  explicit MasterKey(std::string_view secret) : root_(secret) {}

  Mac mac(std::string_view purpose) const { return Mac(root_.sign(purpose)); }
  Sealer sealer(std::string_view purpose) const { return Sealer(root_.sign(purpose)); }

 private:
  Mac root_;
};

}  // namespace orderonce
