#pragma once

#include <list>

#include "core/metrics.hpp"
#include "gateway/claim.hpp"
#include "gateway/settings.hpp"
#include "store/jobs.hpp"

namespace orderonce::gateway {

// Looks after the records in the background: renews this node's leases, writes what the database could not take at
// the time, gives up on the requests of dead nodes, and deletes what is past its retention.
class Keeper {
  struct Flight {
    Ownership record;
    Instant lease_until;
  };

 public:
  // Keeps a record's lease renewed for as long as it lives.
  class Lease {
   public:
    Lease(Keeper& keeper, Ownership record, Instant until);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    bool has_lapsed() const;

   private:
    Keeper& keeper_;
    std::list<Flight>::iterator flight_;
  };

  Keeper(const GatewaySettings& settings, store::Store& store, store::Jobs& jobs);

  // Tries it until the database is back. Few can wait here, since nothing is forwarded in the meantime.
  void complete_later(Completion completion);
  // Also for the last time, once the listeners have stopped.
  Task<Result<bool>> complete_overdue();

 private:
  Task<Result<bool>> tend();
  Task<Result<bool>> renew_leases();
  Task<Result<bool>> give_up_on_lapsed();
  Task<Result<bool>> retire(Millis age, std::optional<State> only);

  const GatewaySettings& settings_;
  store::Store& store_;
  metrics::Gauge& unknown_;
  std::mutex mutex_;
  std::list<Flight> flights_;
  std::list<Completion> overdue_;
};

}  // namespace orderonce::gateway
