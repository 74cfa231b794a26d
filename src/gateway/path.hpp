#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace orderonce::gateway {

// A path as backends understand it: decoded, with no empty or dot segments and no ";jsessionid=" parameters. Another
// spelling must neither slip past a route nor count as another request.
std::vector<std::string> segments_of(std::string_view path);

// Whether `segments_of` changes nothing in it.
bool is_plainly_spelled(std::string_view path);

// The path and query of a target that may begin with a scheme and a host.
std::string without_origin(std::string_view target);

}  // namespace orderonce::gateway
