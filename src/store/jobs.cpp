#include "store/jobs.hpp"

#include <algorithm>

#include "core/log.hpp"
#include "store/clock.hpp"

namespace orderonce::store {
namespace {

// A dead node's jobs pass on after one lease; a live one may miss two renewals.
constexpr Millis kLeaseLength = 3s;
constexpr Millis kRenewalPause = 1s;
constexpr Millis kClockPause = 1s;

struct Lease {
  static constexpr TableSpec kTable{"leases", LockOrder::first};

  std::string job;
  Id owner = 0;
  Instant lapses_at;

  Key key() const { return job; }
  void columns(Columns& column) { column.fixed("job", job).changing("owner", owner).changing("lapses_at", lapses_at); }
};

struct TakeLeases : Command {
  Id owner = 0;
  Millis length{};
  std::vector<std::string> jobs;
  std::vector<std::string> held;

  void prefetch(Batch& batch) override {
    for (const std::string& job : jobs) batch.want<Lease>(job);
  }

  void decide(Batch& batch) override {
    held.clear();
    const Instant time = batch.database_time();
    for (const std::string& job : jobs) {
      const Lease* lease = batch.find<Lease>(job);
      if (lease != nullptr && lease->owner != owner && !is_lease_over(lease->lapses_at, time, kLeaseLength)) continue;
      Lease& taken = lease != nullptr ? batch.edit(*lease) : batch.insert(Lease{.job = job});
      taken.owner = owner;
      taken.lapses_at = time + length;
      held.push_back(job);
    }
  }
};

}  // namespace

void Jobs::on_one_node(std::string name, Millis pause, Step step) {
  jobs_.push_back({std::move(name), pause, std::move(step), store_.is_shared()});
}

void Jobs::on_every_node(std::string name, Millis pause, Step step) {
  jobs_.push_back({std::move(name), pause, std::move(step), false});
}

void Jobs::start(Loop& loop) {
  if (store_.is_shared()) {
    on_every_node("follow the database's clock", kClockPause, [this] {
      return store_.read([](Reader& reader) -> Result<bool> {
        follow_database_clock(reader);
        return false;
      });
    });
    running_.start_on(loop, keep_leases());
  }
  for (Job& job : jobs_) running_.start_on(loop, repeat(job));
}

void Jobs::stop() {
  stopping_.fire();
  running_.join();
}

Task<> Jobs::repeat(Job& job) {
  constexpr Millis kLeaseCheckPause = 100ms;
  while (!stopping_.fired()) {
    if (job.needs_lease && job.leased_until < tick()) {
      co_await stopping_.wait_for(kLeaseCheckPause);
      continue;
    }
    Result<bool> more = false;
    try {
      more = co_await job.step();
    } catch (const std::exception& error) {
      more = fail(Code::internal, error.what());
    }
    // An outage is logged where it is noticed, once.
    if (!more && more.error().code != Code::unavailable) {
      log::error("job_failed", {{"job", job.name}, {"cause", more.error().detail}});
    }
    if (!more.value_or(false)) co_await stopping_.wait_for(job.pause);
  }
}

Task<> Jobs::keep_leases() {
  co_await take_leases(kLeaseLength);
  while (!co_await stopping_.wait_for(kRenewalPause)) co_await take_leases(kLeaseLength);
  co_await take_leases(0ms);
}

Task<> Jobs::take_leases(Millis length) {
  TakeLeases command;
  command.owner = owner_;
  command.length = length;
  for (const Job& job : jobs_) {
    if (job.needs_lease) command.jobs.push_back(job.name);
  }
  // Counted from before the request, so that it ends here no later than in the database.
  const Tick asked_at = tick();
  if (!co_await store_.commit(command)) co_return;
  for (Job& job : jobs_) {
    const bool is_held = std::ranges::contains(command.held, job.name);
    job.leased_until = is_held ? asked_at + length : Tick();
  }
}

}  // namespace orderonce::store
