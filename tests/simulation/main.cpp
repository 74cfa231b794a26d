// One run of the simulation. scripts/simulate starts it for each seed, and adds up what it prints.
#include <cstdio>

#include "app/features.hpp"
#include "core/text.hpp"
#include "scene.hpp"

namespace orderonce::sim {
namespace {

// So that callers do not pile up without end during an outage.
constexpr int kMostStories = 600;
constexpr int kActs = 2;

// Each act is a time of trouble, then a calm in which all must settle. More than any retention passes between them.
class Run {
 public:
  Run(std::uint64_t seed, const std::filesystem::path& folder, bool traces)
      : world_(seed, traces),
        plan_(Plan::draw(seed, world_)),
        scene_(plan_.is_gateway ? make_gateway_scene(world_, plan_) : make_shop_scene(world_, plan_, database_)),
        cluster_(world_, plan_, network_, database_, scene_->settings(), folder) {}

  bool play(std::int64_t operations) {
    report_.count(plan_.is_gateway ? "runs of the gateway" : "runs of the shop",
                  plan_.nodes > 1 ? "several nodes" : "one node");
    finish(scene_->prepare());
    for (int act = 1; act <= kActs && !report_.has_faults(); ++act) {
      if (act > 1) world_.jump(24h * 40);
      make_trouble_until(operations * act / kActs);
      calm_down();
    }
    finish(scene_->check_the_end());
    audit();
    report_.count("total", "operations", scene_->operations());
    report_.print();
    return !report_.has_faults();
  }

 private:
  void make_trouble_until(std::int64_t operations) {
    world_.trouble = plan_.trouble;
    while (scene_->operations() < operations && !report_.has_faults()) {
      for (auto more = world_.between(0, 30); more > 0 && scene_->stories_running() < kMostStories; --more) {
        scene_->begin(scene_->next_story());
      }
      pass(50ms);
      cluster_.make_trouble();
      if (world_.strikes("time jumps", 0.008)) world_.jump(world_.between(1s, world_.chance(0.5) ? 10s : 90s));
    }
    // The stored rows must fit together at any moment, not only at rest.
    audit();
  }

  void calm_down() {
    constexpr int kMostRounds = 100;
    world_.trouble = 0;
    // Ends the tries that their callers gave up, and that a frozen node or a slow connection still holds.
    finish(sleep_for(0ms));
    world_.jump(15s);
    std::string owed;
    const auto look = [&]() -> Task<> { owed = co_await scene_->unfinished_work(); };
    for (int round = 0; round < kMostRounds && !report_.has_faults(); ++round) {
      finish(sleep_for(500ms));
      finish(look());
      if (owed.empty()) return;
      world_.jump(2s);
    }
    const Promise broken = owed.contains("event") ? Promise::events_delivered : Promise::sound;
    report_.expect(report_.has_faults(), broken, "long after the last fault, {}", owed);
  }

  // Waits for it and all other stories.
  void finish(Task<> story) {
    const Tick give_up_at = tick() + 10min;
    scene_->begin(std::move(story));
    while (scene_->stories_running() > 0) {
      pass(50ms);
      report_.expect(tick() < give_up_at || report_.has_faults(), Promise::sound, "a call never gets its outcome");
    }
  }

  void pass(Millis time) {
    world_.run_for(time);
    cluster_.replace_the_dead();
  }

  void audit() {
    store::Reader reader(database_.direct());
    for (const store::Check& check : app::all_checks()) {
      store::Findings findings;
      check.run(reader, findings);
      for (const std::string& finding : findings.examples()) {
        report_.expect(false, Promise::sound, "audit, \"{}\": {}", check.promise, finding);
      }
    }
  }

  World world_;
  Report& report_ = world_.report;
  Plan plan_;
  Network network_{world_};
  DatabaseServer database_{world_, plan_.nodes > 1};
  std::unique_ptr<Scene> scene_;
  Cluster cluster_;
};

}  // namespace
}  // namespace orderonce::sim

int main(int count, char** given) {
  const std::vector<std::string_view> arguments(given + 1, given + count);
  const auto number = [&](std::size_t at) { return orderonce::parse_integer(arguments[at]).value_or(-1); };
  const bool traces = arguments.size() == 4 && arguments[3] == "--trace";
  if ((arguments.size() != 3 && !traces) || number(0) < 0 || number(1) < 0) {
    fmt::print(stderr, "usage: simulation SEED OPERATIONS EMPTY_FOLDER [--trace]\n");
    return 2;
  }
  return orderonce::sim::Run(static_cast<std::uint64_t>(number(0)), arguments[2], traces).play(number(1)) ? 0 : 1;
}
