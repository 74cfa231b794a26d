#pragma once

#include <filesystem>

#include "store/database.hpp"

namespace orderonce::store {

// In WAL mode, with every commit synced. The file is made if it is absent.
std::unique_ptr<Database> open_sqlite(const std::filesystem::path& file);

}  // namespace orderonce::store
