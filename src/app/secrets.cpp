#include "app/secrets.hpp"

#include <algorithm>

namespace orderonce::app {

Secrets Secrets::read(Settings settings) {
  Secrets secrets{.api_key = settings.secret("api_key"),
                  .admin_key = settings.secret("admin_key"),
                  .master_key = settings.optional_secret("master_key"),
                  .jwt_secret = settings.secret("jwt_secret")};
  secrets.require_distinct();
  return secrets;
}

void Secrets::require_distinct() const {
  for (const Secret::Value& key : api_key.values()) {
    if (std::ranges::contains(admin_key.values(), key.bytes, &Secret::Value::bytes)) {
      throw Fatal("setting secrets.admin_key must differ from api_key, and so must their old values");
    }
  }
}

}  // namespace orderonce::app
