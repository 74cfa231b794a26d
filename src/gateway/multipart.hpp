#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace orderonce::gateway {

// One field of an upload. It points into the body.
struct Part {
  std::string_view name;
  std::optional<std::string_view> file_name;
  std::string_view bytes;
};

// Nothing unless the body is well-formed multipart/form-data of at most 10,000 parts.
std::optional<std::vector<Part>> parse_multipart(std::string_view content_type, std::string_view body);

}  // namespace orderonce::gateway
