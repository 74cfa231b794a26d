#pragma once

#include <cstdlib>

#include "core/result.hpp"
#include "core/server_url.hpp"

namespace orderonce {

// The server that scripts/test started. A test without it fails.
inline ServerUrl test_server(const char* variable) {
  const char* text = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing sets the environment
  const auto url = parse_server_url(text != nullptr ? text : "", 0);
  if (!url) throw Fatal(std::string(variable) + " is not set; run scripts/test");
  return *url;
}

}  // namespace orderonce
