#include "http/page.hpp"

#include <fmt/core.h>

#include "core/text.hpp"

namespace orderonce::http {
namespace {

constexpr std::int64_t kDefaultLimit = 100;
constexpr std::int64_t kMaxLimit = 1000;

}  // namespace

Result<Page> Page::by_name(const Parameters& query) {
  const std::string_view written = query.find("limit").value_or("");
  const auto limit = written.empty() ? kDefaultLimit : parse_integer(written);
  if (!limit || *limit < 1 || *limit > kMaxLimit) {
    return fail(Code::invalid_request, fmt::format("limit must be a whole number from 1 to {}", kMaxLimit));
  }
  return Page{.limit = *limit, .after = std::string(query.find("cursor").value_or(""))};
}

Result<Page> Page::newest_first(const Parameters& query) {
  auto page = by_name(query);
  if (!page || page->after.empty()) return page;
  const auto id = parse_id(page->after);
  if (!id) return fail(Code::invalid_request, "cursor must be the next_cursor of an earlier page");
  page->before = *id;
  return page;
}

}  // namespace orderonce::http
