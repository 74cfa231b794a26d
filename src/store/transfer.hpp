#pragma once

#include <functional>

#include "store/schema.hpp"

namespace orderonce::store {

using Progress = std::function<void(std::int64_t done, std::int64_t total)>;

// Copies every row of an SQLite database into an empty one, and returns how many. Until it has finished, the target
// is marked so that no server starts on it, and running this again starts afresh. Throws `Fatal`.
std::int64_t transfer(Connection& source, Connection& target, const std::vector<Schema>& schemas,
                      const Progress& progress);

// Throws `Fatal` for a database that holds only part of a copy.
void require_whole(Connection& connection);

}  // namespace orderonce::store
