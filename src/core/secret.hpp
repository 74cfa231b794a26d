#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/crypto.hpp"

namespace orderonce {

// A secret that can be rotated while it is in use. Copies share one state, so `replace` reaches them all. Reading is
// safe on any thread and takes no lock.
class Secret {
 public:
  struct Value {
    std::string bytes;
    Mac mac;  // keyed by them
  };

  // `name` is the setting's. `peer` is whom it is shared with, if another setting says that.
  explicit Secret(std::string name = "", const std::vector<std::string>& values = {}, std::string peer = "");

  const std::string& name() const;
  const std::string& peer() const;
  // The current value, then the old one during a rotation. Empty if it is not set. The reference outlasts a `replace`.
  const std::vector<Value>& values() const;
  bool is_set() const { return !values().empty(); }

  // Whether some value passes the test. A pass by the old one is counted, so that operators know when it can go.
  template <class Test>
  bool any(Test test) const {
    const std::vector<Value>& valid = values();
    for (const Value& value : valid) {
      if (!test(value)) continue;
      if (&value != valid.data()) count_old_use();
      return true;
    }
    return false;
  }
  bool matches(std::string_view given) const {
    return any([&](const Value& value) { return secrets_equal(given, value.bytes); });
  }

  // Takes the other's values. False if they are the same. For one thread at a time.
  bool replace(const Secret& other);

 private:
  struct State;

  void count_old_use() const;

  std::shared_ptr<State> state_;
};

}  // namespace orderonce
