#pragma once

#include <unordered_map>

#include "core/ids.hpp"
#include "core/json_writer.hpp"
#include "risk/cause.hpp"
#include "store/table.hpp"

namespace orderonce::risk {

// Equal interceptions within a moment of each other.
struct InterceptionRow {
  static constexpr store::TableSpec kTable{"interceptions"};

  Id id = 0;
  std::string user_id;
  std::string address;
  std::string request_no;
  std::string order_no;
  std::string route;
  std::string reason;
  guard::Layer layer{};
  Cause cause{};
  std::int64_t count = 0;

  bool operator==(const InterceptionRow&) const = default;
  store::Key key() const { return id; }
  void columns(store::Columns& column);
};

void write_interception(json::Writer& out, const InterceptionRow& row);
std::string_view reason_of(const guard::Interception& interception);

// The interceptions since the last write. However many come, the rows are bounded: past a limit they lose their key,
// and past another their sender, but each is still counted.
class InterceptionTally {
 public:
  struct Sender {
    std::string user_id;
    std::string address;
    std::int64_t count = 0;
    std::size_t rows = 0;
  };

  // `earlier` is the tally before this one, for the sender's rate.
  void add(const guard::Interception& interception, const InterceptionTally& earlier);

  const std::unordered_map<std::string, InterceptionRow>& rows() const { return rows_; }
  // Without payment channels, whose resends are no buyer's doing.
  const std::unordered_map<std::string, Sender>& senders() const { return senders_; }

 private:
  std::unordered_map<std::string, InterceptionRow> rows_;
  std::unordered_map<std::string, Sender> senders_;
};

}  // namespace orderonce::risk
