#include "gateway/path.hpp"

#include "core/encoding.hpp"
#include "core/text.hpp"

namespace orderonce::gateway {

std::vector<std::string> segments_of(std::string_view path) {
  std::vector<std::string> segments;
  while (!path.empty()) {
    std::string_view written = take_until(path, '/');
    std::string segment = percent_decode(take_until(written, ';'));
    if (segment == "..") {
      if (!segments.empty()) segments.pop_back();
    } else if (!segment.empty() && segment != ".") {
      segments.push_back(std::move(segment));
    }
  }
  return segments;
}

bool is_plainly_spelled(std::string_view path) {
  std::string plain;
  for (const std::string& segment : segments_of(path)) plain.append("/").append(segment);
  return path == "/" || path == plain;
}

std::string without_origin(std::string_view target) {
  std::string_view rest = target;
  const std::string scheme = to_lower(take_until(rest, ':'));
  if ((scheme != "http" && scheme != "https") || !rest.starts_with("//")) return std::string(target);
  rest.remove_prefix(std::min(rest.find_first_of("/?", 2), rest.size()));
  return std::string(rest.starts_with('/') ? "" : "/").append(rest);
}

}  // namespace orderonce::gateway
