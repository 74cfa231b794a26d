#pragma once

#include "store/reader.hpp"

namespace orderonce::store {

// Sets `now()` by a shared database. By its own wrong clock, one node would expire the others' orders and tokens, and
// take a repeated purchase for a new one.
void follow_database_clock(Reader& reader);

}  // namespace orderonce::store
