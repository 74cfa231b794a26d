#pragma once

#include "core/settings.hpp"

namespace orderonce::app {

struct Secrets {
  Secret api_key;
  Secret admin_key;
  std::optional<std::string> master_key;
  Secret jwt_secret;

  static Secrets read(Settings settings);
  // Throws `Fatal` if a merchant's key would open the operators' routes.
  void require_distinct() const;
};

}  // namespace orderonce::app
