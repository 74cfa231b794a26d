#pragma once

#include "app/config.hpp"

namespace orderonce::app {

// Reads the settings and secrets.env again, and gives a running server the secrets that they now hold. If anything is
// wrong with them it changes none, and logs why.
void reload_secrets(Config& running);

// Whether the server may be using other secrets than its files hold.
metrics::Gauge& reload_failed_gauge();

}  // namespace orderonce::app
