#pragma once

#include "core/server_url.hpp"
#include "core/settings.hpp"
#include "store/database.hpp"

namespace orderonce::store {

struct MysqlSettings {
  enum class Tls : std::uint8_t {
    automatic,  // `verify`, except on loopback, where it is `off`
    verify,     // the certificate must be trusted and name the host
    encrypt,    // any certificate will do
    off,
  };

  ServerUrl url;
  Tls tls = Tls::automatic;
  std::string tls_ca;
  bool accepts_lost_commits = false;

  // Nothing if `database` is not set.
  static std::optional<MysqlSettings> read(Settings& settings);
};

constexpr auto names_of(MysqlSettings::Tls /*tag*/) { return names("auto", "verify", "encrypt", "off"); }

// MySQL, MariaDB or Galera. All connections go to one host that is up, writable and durable, and must not outlive
// the database.
std::unique_ptr<Database> open_mysql(MysqlSettings settings);

}  // namespace orderonce::store
