#pragma once

#include "app/config.hpp"

namespace orderonce::app {

// Runs every check on the configured database, prints what it finds, and gives the exit code.
int audit_and_say(Config config);

}  // namespace orderonce::app
