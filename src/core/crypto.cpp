#include "core/crypto.hpp"

#include <nettle/hmac.h>
#include <nettle/sha2.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include <memory>
#include <stdexcept>

#include "core/bytes.hpp"
#include "core/encoding.hpp"
#include "core/simulator.hpp"

namespace orderonce {
namespace {

constexpr std::size_t kHashSize = 32;
constexpr std::size_t kDigestSize = 16;
constexpr std::size_t kKeySize = 32;
constexpr std::size_t kNonceSize = 12;
constexpr std::size_t kTagSize = 16;

template <class Object, void (*kFree)(Object*)>
struct Freer {
  void operator()(Object* object) const { kFree(object); }
};
template <class Object, void (*kFree)(Object*)>
using Owned = std::unique_ptr<Object, Freer<Object, kFree>>;

void require(int status) {
  if (status != 1) throw std::runtime_error("OpenSSL failed");
}

// OpenSSL 3 takes longer to find an algorithm than to run it on a short text, so each thread keeps its contexts.
EVP_CIPHER_CTX* start_gcm(std::string_view key, std::string_view nonce, std::string_view context, bool encrypt) {
  thread_local const auto cipher = [] {
    Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> fresh(EVP_CIPHER_CTX_new());
    require(EVP_CipherInit_ex2(fresh.get(), EVP_aes_256_gcm(), nullptr, nullptr, 1, nullptr));
    return fresh;
  }();
  int size = 0;
  require(EVP_CipherInit_ex2(cipher.get(), nullptr, raw_bytes(key), raw_bytes(nonce), encrypt ? 1 : 0, nullptr));
  require(EVP_CipherUpdate(cipher.get(), nullptr, &size, raw_bytes(context), static_cast<int>(context.size())));
  return cipher.get();
}

}  // namespace

std::string random_bytes(std::size_t size) {
  // One call to the generator costs as much for a kilobyte as for eight bytes.
  constexpr std::size_t kPoolSize = 1024;
  thread_local std::string pool;
  if (pool.size() < size) {
    pool.resize(size + kPoolSize);
    require(RAND_bytes(writable_bytes(pool), static_cast<int>(pool.size())));
    if (simulator != nullptr) simulator->fill_at_random(pool);
  }
  std::string bytes = pool.substr(pool.size() - size);
  pool.resize(pool.size() - size);
  return bytes;
}

std::uint64_t random_number() { return leading_number(random_bytes(sizeof(std::uint64_t))); }

// Nettle's hashes are plain structs. OpenSSL 3 allocates for each, which takes longer than hashing a short text.
std::string sha256(std::string_view bytes) {
  sha256_ctx state{};
  sha256_init(&state);
  sha256_update(&state, bytes.size(), raw_bytes(bytes));
  std::string hash(kHashSize, '\0');
  sha256_digest(&state, hash.size(), writable_bytes(hash));
  return hash;
}

bool secrets_equal(std::string_view left, std::string_view right) {
  return left.size() == right.size() && CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

struct Mac::Keyed {
  hmac_sha256_ctx state{};

  explicit Keyed(std::string_view key) { hmac_sha256_set_key(&state, key.size(), raw_bytes(key)); }
};

Mac::Mac(std::string_view key) : keyed_(std::make_shared<Keyed>(key)) {}

std::string Mac::sign(std::string_view message) const {
  hmac_sha256_ctx state = keyed_->state;
  hmac_sha256_update(&state, message.size(), raw_bytes(message));
  std::string signature(kHashSize, '\0');
  hmac_sha256_digest(&state, signature.size(), writable_bytes(signature));
  return signature;
}

std::string Mac::digest(std::string_view message) const {
  std::string signature = sign(message);
  signature.resize(kDigestSize);
  return signature;
}

std::string Sealer::seal(std::string_view text, std::string_view context) const {
  std::string sealed = random_bytes(kNonceSize);
  EVP_CIPHER_CTX* cipher = start_gcm(key_, sealed, context, true);
  sealed.resize(kNonceSize + text.size() + kTagSize);
  unsigned char* ciphertext = writable_bytes(sealed) + kNonceSize;
  int size = 0;
  require(EVP_CipherUpdate(cipher, ciphertext, &size, raw_bytes(text), static_cast<int>(text.size())));
  require(EVP_CipherFinal_ex(cipher, ciphertext + text.size(), &size));
  require(EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_GET_TAG, kTagSize, ciphertext + text.size()));
  return sealed;
}

std::optional<std::string> Sealer::open(std::string_view sealed, std::string_view context) const {
  if (sealed.size() < kNonceSize) return std::nullopt;
  return open_aes_gcm(key_, sealed.substr(0, kNonceSize), context, sealed.substr(kNonceSize));
}

std::optional<std::string> open_aes_gcm(std::string_view key, std::string_view nonce, std::string_view context,
                                        std::string_view ciphertext) {
  if (key.size() != kKeySize || nonce.size() != kNonceSize || ciphertext.size() < kTagSize) return std::nullopt;
  EVP_CIPHER_CTX* cipher = start_gcm(key, nonce, context, false);
  std::string text(ciphertext.size() - kTagSize, '\0');
  std::string tag(ciphertext.substr(text.size()));
  int size = 0;
  require(EVP_CipherUpdate(cipher, writable_bytes(text), &size, raw_bytes(ciphertext), static_cast<int>(text.size())));
  require(EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_SET_TAG, kTagSize, tag.data()));
  if (EVP_CipherFinal_ex(cipher, writable_bytes(tag), &size) != 1) return std::nullopt;
  return text;
}

}  // namespace orderonce
