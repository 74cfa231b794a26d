#pragma once

#include "store/audit.hpp"
#include "store/schema.hpp"

namespace orderonce::app {

// Every database has the tables of every feature, whichever commands are run on it.
std::vector<store::Schema> all_schemas();
std::vector<store::Check> all_checks();

}  // namespace orderonce::app
