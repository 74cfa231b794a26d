#include "core/secret.hpp"

#include <algorithm>
#include <atomic>
#include <list>

#include "core/metrics.hpp"

namespace orderonce {

struct Secret::State {
  std::string name;
  std::string peer;
  // A request may still be reading an earlier list, so none is freed. Only a person's change adds one.
  std::list<std::vector<Value>> lists;
  std::atomic<const std::vector<Value>*> current;
  std::atomic<metrics::Counter*> old_uses;
};

Secret::Secret(std::string name, const std::vector<std::string>& values, std::string peer)
    : state_(std::make_shared<State>()) {
  state_->name = std::move(name);
  state_->peer = std::move(peer);
  std::vector<Value>& list = state_->lists.emplace_back();
  for (const std::string& bytes : values) list.push_back({bytes, Mac(bytes)});
  state_->current = &list;
}

const std::string& Secret::name() const { return state_->name; }
const std::string& Secret::peer() const { return state_->peer; }
const std::vector<Secret::Value>& Secret::values() const { return *state_->current; }

bool Secret::replace(const Secret& other) {
  if (std::ranges::equal(values(), other.values(), {}, &Value::bytes, &Value::bytes)) return false;
  state_->current = &state_->lists.emplace_back(other.values());
  return true;
}

void Secret::count_old_use() const {
  if (state_->old_uses == nullptr) {
    state_->old_uses = &metrics::counter("orderonce_old_secret_uses_total",
                                         "Requests that only a secret's old value let in", {{"secret", name()}});
  }
  state_->old_uses.load()->Increment();
}

}  // namespace orderonce
