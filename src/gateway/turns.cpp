#include "gateway/turns.hpp"

namespace orderonce::gateway {

Turns::Place::Place(Turns& turns, const std::string& key) : turns_(turns) {
  const std::scoped_lock lock(turns_.mutex_);
  line_ = turns_.lines_.try_emplace(key).first;
  std::list<Signal>& line = line_->second;
  at_front_ = line.emplace(line.end());
  if (line.size() == 1) at_front_->fire();
}

Turns::Place::~Place() {
  const std::scoped_lock lock(turns_.mutex_);
  std::list<Signal>& line = line_->second;
  const bool was_first = at_front_ == line.begin();
  line.erase(at_front_);
  if (line.empty()) {
    turns_.lines_.erase(line_);
  } else if (was_first) {
    line.front().fire();
  }
}

}  // namespace orderonce::gateway
