#include "world.hpp"

namespace orderonce::sim {
namespace {

constexpr std::chrono::sys_days kFirstDay = std::chrono::year(2030) / 1 / 1;

struct Alarm final : Loop::Timer {
  Alarm(Agenda& due_in, Agenda& overdue_in, Agenda::key_type place)
      : due(due_in), overdue(overdue_in), key(std::move(place)) {}
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;
  ~Alarm() override {
    if (due.erase(key) == 0) overdue.erase(key);
  }

  Agenda& due;
  Agenda& overdue;
  Agenda::key_type key;
};

}  // namespace

void Process::post(std::move_only_function<void()> work) { world_.schedule(*this, 0us, std::move(work)); }

std::unique_ptr<Loop::Timer> Process::after(Millis delay, std::move_only_function<void()> work) {
  return std::make_unique<Alarm>(world_.agenda_, overdue_, world_.schedule(*this, delay, std::move(work)));
}

void Process::freeze(Micros duration) {
  if (std::exchange(is_frozen_, true)) return;
  world_.schedule(world_.outside(), duration, [this] {
    is_frozen_ = false;
    world_.agenda_.merge(overdue_);
  });
}

void Process::kill() {
  if (!std::exchange(is_dead_, true) && on_death) on_death();
}

World::World(std::uint64_t seed, bool traces) : report(traces), random_(seed), running_(&new_process(0ms)) {
  simulator = this;
  enter(outside());
}

// Not the standard's distributions, which differ between libraries.
std::int64_t World::between(std::int64_t least, std::int64_t most) {
  return least + static_cast<std::int64_t>(random_() % static_cast<std::uint64_t>(most - least + 1));
}

bool World::chance(double probability) { return static_cast<double>(random_() >> 11U) * 0x1p-53 < probability; }

bool World::strikes(std::string_view fault, double probability) {
  if (!chance(probability * trouble)) return false;
  report.witness("fault", fault);
  report.count("total", "faults");
  return true;
}

Process& World::enter(Process& process) {
  process.become_current();
  return *std::exchange(running_, &process);
}

Instant World::true_time() const { return std::chrono::floor<Millis>(kFirstDay + time_.time_since_epoch()); }

std::chrono::system_clock::time_point World::calendar_time() {
  return kFirstDay + time_.time_since_epoch() + running_->skew_;
}

void World::fill_at_random(std::span<char> bytes) {
  for (char& byte : bytes) byte = static_cast<char>(random_());
}

// Ids rise within a process, as real ones do. Real nodes draw the same one seldom, and these often.
Id World::draw_id() {
  Id& last = running_->last_id_;
  while (!lost_ids_.empty() && lost_ids_.front() <= last && last != lost_ids_.back()) lost_ids_.pop_front();
  if (!lost_ids_.empty() && lost_ids_.front() > last) {
    report.count("fault", "a node draws an id that another has lost");
    last = lost_ids_.front();
    lost_ids_.pop_front();
    return last;
  }
  if (newest_id_ > last && strikes("two nodes draw one id", 0.05)) return last = newest_id_;
  const Id first = first_id_at(now());
  const Id in_a_microsecond = (first_id_at(now() + 1ms) - first) / 1000;
  const Id by_clock = first + (std::chrono::floor<Micros>(exact_now() - now()).count() * in_a_microsecond);
  newest_id_ = last = std::max(by_clock, last + 1) + between(0, in_a_microsecond - 1);
  constexpr std::size_t kRecent = 4;
  std::deque<Id>& recent = running_->recent_ids_;
  recent.push_back(last);
  if (recent.size() > kRecent) recent.pop_front();
  return last;
}

Agenda::key_type World::schedule(Process& process, Micros delay, std::move_only_function<void()> work) {
  const Agenda::key_type key{time_ + std::max(delay, 0us), ++scheduled_};
  agenda_.emplace(key, Event{&process, std::move(work)});
  return key;
}

// What queues meanwhile joins the batch.
void World::run_aside(std::move_only_function<void()> work) {
  schedule(*running_, between(10us, 3ms), std::move(work));
}

void World::run_until(const std::function<bool()>& is_done) {
  Process& caller = *running_;
  while (!is_done()) {
    if (agenda_.empty()) throw std::logic_error("the simulation waits, and nothing is left to happen");
    auto next = agenda_.extract(agenda_.begin());
    Process& process = *next.mapped().process;
    if (process.is_frozen_) {
      process.overdue_.insert(std::move(next));
      continue;
    }
    time_ = std::max(time_, next.key().first);
    ++step_;
    enter(process);
    next.mapped().work();
  }
  enter(caller);
}

void World::run_for(Micros duration) {
  bool is_over = false;
  schedule(outside(), duration, [&] { is_over = true; });
  run_until([&] { return is_over; });
}

}  // namespace orderonce::sim
