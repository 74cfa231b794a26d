#pragma once

#include "store/batch.hpp"

namespace orderonce::store {

// Something that holds for the whole database, such as which master key sealed it.
struct Fact {
  static constexpr TableSpec kTable{"facts", LockOrder::first};

  std::string name;
  std::string value;

  Key key() const { return name; }
  void columns(Columns& column) { column.fixed("name", name).changing("value", value); }
};

// The stored value, which is `proposed` if this node is the first to ask.
inline std::string establish_fact(Batch& batch, const std::string& name, const std::string& proposed) {
  const Fact* fact = batch.find<Fact>(name);
  return (fact != nullptr ? *fact : batch.insert(Fact{name, proposed})).value;
}

}  // namespace orderonce::store
