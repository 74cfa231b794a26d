#include "risk/interceptions.hpp"

#include <algorithm>

namespace orderonce::risk {
namespace {

constexpr std::size_t kKeyedRowsPerSender = 8;
constexpr std::size_t kKeyedRows = 500;
constexpr std::size_t kNamedRows = 1000;
constexpr std::size_t kMaxSenders = 10'000;

std::string lines_of(std::initializer_list<std::string_view> parts) {
  std::size_t size = parts.size();
  for (const std::string_view part : parts) size += part.size();
  std::string text(size, '\n');
  for (auto at = text.begin(); const std::string_view part : parts) at = std::ranges::copy(part, at).out + 1;
  return text;
}

std::string row_name(const guard::Interception& seen, Cause cause) {
  return lines_of({seen.user_id, seen.address, seen.key, seen.order_no, seen.route, reason_of(seen),
                   name_of(seen.layer), name_of(cause)});
}

}  // namespace

void InterceptionRow::columns(store::Columns& column) {
  column.fixed("id", id)
      .fixed("user_id", user_id)
      .fixed("address", address)
      .fixed("request_no", request_no)
      .fixed("order_no", order_no)
      .fixed("route", route)
      .fixed("reason", reason)
      .fixed("layer", layer)
      .fixed("cause", cause)
      .fixed("times", count);
}

std::string_view reason_of(const guard::Interception& interception) {
  return interception.refusal ? facts_of(*interception.refusal).name : "replayed";
}

void InterceptionTally::add(const guard::Interception& interception, const InterceptionTally& earlier) {
  const std::string sender_name = lines_of({interception.user_id, interception.address});
  const bool has_sender = interception.layer != guard::Layer::callback_log && sender_name.size() > 2 &&
                          (senders_.size() < kMaxSenders || senders_.contains(sender_name));
  Sender nobody;
  Sender& sender = has_sender ? senders_[sender_name] : nobody;
  if (sender.count++ == 0) {
    sender.user_id = interception.user_id;
    sender.address = interception.address;
  }
  const auto before = earlier.senders_.find(sender_name);
  const Cause cause =
      cause_of(interception, sender.count + (before == earlier.senders_.end() ? 0 : before->second.count));

  guard::Interception kept = interception;
  std::string name = row_name(kept, cause);
  if (!rows_.contains(name) && (sender.rows >= kKeyedRowsPerSender || rows_.size() >= kKeyedRows)) {
    kept.key = kept.order_no = {};
    name = row_name(kept, cause);
  }
  if (!rows_.contains(name) && rows_.size() >= kNamedRows) {
    kept.user_id = kept.address = {};
    name = row_name(kept, cause);
  }
  InterceptionRow& row = rows_[name];
  if (row.count++ > 0) return;
  ++sender.rows;
  row = {new_id(),
         std::string(kept.user_id),
         std::string(kept.address),
         std::string(kept.key),
         std::string(kept.order_no),
         std::string(kept.route),
         std::string(reason_of(kept)),
         kept.layer,
         cause,
         1};
}

}  // namespace orderonce::risk
