#pragma once

#include <list>
#include <map>
#include <string>

#include "core/loop.hpp"

namespace orderonce::gateway {

// Lines up this node's notices for each key, so that later ones cannot keep overtaking one that waits.
class Turns {
  using Lines = std::map<std::string, std::list<Signal>>;

 public:
  // A place at the end of a line, until it is destroyed.
  class Place {
   public:
    Place(Turns& turns, const std::string& key);
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;
    ~Place();

    // False if others are still ahead after that time.
    Task<bool> reach_front(Millis patience) { return at_front_->wait_for(patience); }

   private:
    Turns& turns_;
    Lines::iterator line_;
    std::list<Signal>::iterator at_front_;
  };

 private:
  std::mutex mutex_;
  Lines lines_;
};

}  // namespace orderonce::gateway
