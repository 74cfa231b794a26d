#pragma once

#include <deque>
#include <map>
#include <random>

#include "core/ids.hpp"
#include "core/loop.hpp"
#include "core/simulator.hpp"
#include "report.hpp"

namespace orderonce::sim {

using Micros = std::chrono::microseconds;

class World;
class Process;

struct Event {
  Process* process;
  std::move_only_function<void()> work;
};
// By when they are due, then in the order of their making.
using Agenda = std::map<std::pair<Tick, std::uint64_t>, Event>;

// One life of a node, or all that is outside the nodes. All its threads are this one loop.
class Process final : public Loop {
 public:
  Process(World& world, Millis skew) : world_(world), skew_(skew) {}

  void post(std::move_only_function<void()> work) override;
  std::unique_ptr<Timer> after(Millis delay, std::move_only_function<void()> work) override;

  void freeze(Micros duration);
  // From now on it reaches neither the database nor the network. Its code runs on, so that it can be taken apart.
  void kill();
  bool is_dead() const { return is_dead_; }

  std::function<void()> on_death;

 private:
  friend World;

  World& world_;
  Millis skew_;
  bool is_dead_ = false;
  bool is_frozen_ = false;
  Agenda overdue_;  // while it is frozen
  Id last_id_ = 0;
  std::deque<Id> recent_ids_;
};

// Time, chance and the order of all events.
class World final : public Simulator {
 public:
  World(std::uint64_t seed, bool traces);
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World() override { simulator = nullptr; }

  std::int64_t between(std::int64_t least, std::int64_t most);
  Micros between(Micros least, Micros most) { return Micros(between(least.count(), most.count())); }
  bool chance(double probability);
  template <class Items>
  auto& one_of(Items& items) {
    return items[static_cast<std::size_t>(between(0, std::ssize(items) - 1))];
  }
  // Whether the fault happens now. None does while `trouble` is zero.
  bool strikes(std::string_view fault, double probability);

  Process& outside() { return processes_.front(); }
  Process& running() { return *running_; }
  Process& new_process(Millis skew) { return processes_.emplace_back(*this, skew); }
  // Makes it the running one, and returns the one that was.
  Process& enter(Process& process);

  // By a clock that is right.
  Instant true_time() const;
  // Rises with each event, so it orders what happens at one time.
  std::uint64_t step() const { return step_; }
  Agenda::key_type schedule(Process& process, Micros delay, std::move_only_function<void()> work);
  void run_for(Micros duration);
  // All clocks move on at once, as if every machine had been suspended.
  void jump(Micros duration) { time_ += duration; }

  std::chrono::system_clock::time_point calendar_time() override;
  Tick steady_time() override { return time_; }
  void fill_at_random(std::span<char> bytes) override;
  Id draw_id() override;
  // The running process's latest ids were never stored, and it may not know. Other processes now draw them.
  void lose_ids() { lost_ids_ = running_->recent_ids_; }
  void run_aside(std::move_only_function<void()> work) override;
  void run_until(const std::function<bool()>& is_done) override;

  Report report;
  double trouble = 0;  // scales the chance of every fault

 private:
  friend Process;

  std::mt19937_64 random_;
  Tick time_ = Tick(24h);
  std::uint64_t step_ = 0;
  std::uint64_t scheduled_ = 0;
  Id newest_id_ = 0;
  std::deque<Id> lost_ids_;
  std::deque<Process> processes_;
  Process* running_;
  Agenda agenda_;
};

}  // namespace orderonce::sim
