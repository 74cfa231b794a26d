#pragma once

#include "gateway/records.hpp"
#include "guard/api.hpp"
#include "store/jobs.hpp"

namespace orderonce::gateway {

// How often one thing would have happened on one observed route. There is one row for each, however much traffic.
struct Observation {
  static constexpr store::TableSpec kTable{"gateway_observations"};

  store::Blob digest;
  std::string route;
  std::string outcome;
  Instant first_at;
  std::int64_t times = 0;
  Instant last_at;
  std::string last_caller;
  std::string last_key;
  Id written_by = 0;  // lets a write that is run again recognise itself

  store::Key key() const { return digest.bytes; }
  void columns(store::Columns& column);
};

// Counts in memory, writes twice a second, and serves the report.
class Observations {
 public:
  static constexpr std::string_view kForwarded = "forwarded";

  Observations(guard::Api& api, store::Jobs& jobs);

  // `outcome` is `kForwarded`, "replayed" or an error's code.
  void count(std::string_view route, std::string_view outcome, const Record& request);
  Task<Result<bool>> flush();

 private:
  using Tally = std::map<std::string, Observation>;

  store::Store& store_;
  std::mutex mutex_;
  Tally current_;
  // Used by the job alone. It waits here while the database is down.
  Tally unwritten_;
  Id write_id_ = 0;
};

}  // namespace orderonce::gateway
