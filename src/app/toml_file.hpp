#pragma once

#include <filesystem>

#include "core/json.hpp"

namespace orderonce::app {

// Throws `Fatal`, with the line of the fault.
json::Value read_toml(const std::filesystem::path& file);

}  // namespace orderonce::app
