#pragma once

#include <list>

#include "core/ids.hpp"
#include "core/loop.hpp"
#include "store/store.hpp"

namespace orderonce::store {

// Background work. On a shared database each job runs on the one node that holds its lease, and passes to another
// when that node dies. A lease can lapse under a stalled node, so two runs may overlap: a job's own transactions
// must make that harmless.
class Jobs {
 public:
  // One bounded piece of work. True if more is waiting, so that it runs again at once.
  using Step = std::function<Task<Result<bool>>()>;

  explicit Jobs(Store& store) : store_(store) {}
  Jobs(const Jobs&) = delete;
  Jobs& operator=(const Jobs&) = delete;
  ~Jobs() { stop(); }

  // Before `start`.
  void on_one_node(std::string name, Millis pause, Step step);
  void on_every_node(std::string name, Millis pause, Step step);

  // Deletes the rows for which `condition` holds. Its one argument is `limit(now)`.
  template <class Row>
  void retire(std::string_view condition, const std::function<Cell(Instant)>& limit) {
    const std::string bounded = std::string(condition) + " LIMIT " + std::to_string(kRetiredAtOnce);
    on_one_node("retire " + std::string(Row::kTable.name), kRetirementPause, [this, bounded, limit] {
      return store_.write([&](Batch& batch) -> Result<bool> {
        const auto rows = batch.select<Row>(bounded, {limit(batch.now())});
        for (const Row* row : rows) batch.erase(*row);
        return rows.size() == kRetiredAtOnce;
      });
    });
  }
  // Deletes the rows whose `id` is older than `age`.
  template <class Row>
  void retire_after(Millis age) {
    retire<Row>("id < ?", [age](Instant time) { return first_id_at(time - age); });
  }

  void start(Loop& loop);
  // Waits for the running steps, and hands the leases on.
  void stop();

 private:
  static constexpr std::size_t kRetiredAtOnce = 500;
  static constexpr Millis kRetirementPause = 2s;

  struct Job {
    std::string name;
    Millis pause;
    Step step;
    bool needs_lease;
    Tick leased_until;
  };

  Task<> repeat(Job& job);
  Task<> keep_leases();
  Task<> take_leases(Millis length);

  Store& store_;
  std::list<Job> jobs_;
  Id owner_ = new_id();
  Signal stopping_;
  TaskGroup running_;
};

}  // namespace orderonce::store
