#include "events/transport.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/crypto.hpp"
#include "core/encoding.hpp"

namespace orderonce::events {
namespace {

constexpr std::size_t kMaxReceiverName = 64;

bool matches(std::string_view pattern, std::string_view type) {
  return pattern.ends_with('*') ? type.starts_with(pattern.substr(0, pattern.size() - 1)) : type == pattern;
}

}  // namespace

bool ReceiverSettings::wants(std::string_view type) const {
  return types.empty() || std::ranges::any_of(types, [&](const std::string& wanted) { return matches(wanted, type); });
}

ReceiverSettings ReceiverSettings::read(Settings& settings, ReceiverKind kind, std::string_view address) {
  ReceiverSettings receiver{
      .kind = kind,
      .name = settings.text("name", fmt::format("{}-{}", name_of(kind), to_hex(sha256(address).substr(0, 4)))),
      .types = settings.list("types")};
  if (receiver.name.size() > kMaxReceiverName || percent_encode(receiver.name) != receiver.name) {
    settings.reject("name", fmt::format("must be at most {} letters, digits and -._~", kMaxReceiverName));
  }
  for (std::string_view type : receiver.types) {
    if (type.ends_with(".*")) type.remove_suffix(1);
    if (!type.contains('.') || type.find_first_not_of("abcdefghijklmnopqrstuvwxyz_.") != std::string_view::npos) {
      settings.reject("types", R"(must list event types or their beginnings, such as ["order.paid", "refund.*"])");
    }
  }
  return receiver;
}

Millis ReceiverSettings::read_timeout(Settings& settings) { return settings.duration("timeout", 15s, 100ms); }

}  // namespace orderonce::events
